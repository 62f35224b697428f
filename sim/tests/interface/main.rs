//! The stable interface, as a program outside the workspace sees it.

mod geometry;
mod queries;

/// What the manual says may be shared between threads, or sent to another.
const _: () = {
    const fn shared<T: Send + Sync>() {}
    const fn sent<T: Send>() {}
    shared::<(doorstep_sim::World, doorstep_sim::State, doorstep_sim::replay::Recording)>();
    sent::<(doorstep_sim::Simulation, doorstep_sim::Streamer)>();
};
