//! Sessions within one process, in made-up time, so that every run of a test is the same.

use std::time::Duration;

use doorstep_physics::transition;
use doorstep_replay::Rng;
use doorstep_replay::{Driver, Opening};
use doorstep_script::{Runner, Script};
use doorstep_session::{Body, Datagram, Ending, KeyPilot, MAX_LEAD, NextStep, Outgoing, seal};
use doorstep_sim::{BodySpec, Contact, Fx, InputEvent, InputFrame, Plane, Position, Start, State, Vec3};
use doorstep_tests::peers::{Scripted, TIMEOUT, VILLAGE, address, check_datagrams, number_at, peer};

use crate::weather::Weather;
use crate::{crowd, door_and_item, script_at};

const STEP: Duration = Duration::from_millis(10);

fn parse(texts: &[String], solid: bool) -> Vec<Script> {
    let header = if solid { "solid-players\n" } else { "" };
    texts.iter().map(|text| Script::parse("test.walk", &format!("{header}{text}")).unwrap()).collect()
}

/// Guests of odd number look far ahead, and the others hardly at all.
fn seat(scripts: &[Script]) -> Vec<Scripted<'_>> {
    let lead = |number| if number % 2 == 1 { MAX_LEAD } else { 4 };
    scripts
        .iter()
        .enumerate()
        .map(|(number, script)| Scripted::new(script, number, scripts.len(), lead(number)))
        .collect()
}

/// Plays through bad weather until all have ended. A peer does nothing while `frozen` says so. Gives the time taken.
fn play(
    peers: &mut [Scripted<'_>],
    seed: u64,
    mut frozen: impl FnMut(usize, &mut Scripted<'_>, Duration) -> bool,
) -> Duration {
    let (mut weather, mut now) = (Weather::new(seed, 3 * STEP), Duration::ZERO);
    while peers.iter().any(|peer| peer.ending.is_none()) {
        now += STEP;
        assert!(now < 20 * TIMEOUT, "the session hangs");
        for (number, peer) in peers.iter_mut().enumerate() {
            if !frozen(number, peer, now) {
                peer.work(now).into_iter().for_each(|outgoing| weather.send(now, (number, outgoing)));
            }
        }
        while let Some((from, Outgoing { to, bytes })) = weather.arrived(now) {
            peers[number_at(to)].peer.receive(now, address(from), &bytes);
        }
    }
    now
}

fn state<'a>(peer: &'a Scripted<'_>) -> &'a State {
    peer.playing.as_ref().unwrap().0.state()
}

fn tick(peer: &Scripted<'_>) -> u32 {
    peer.playing.as_ref().map_or(0, |(simulation, _)| simulation.state().tick)
}

/// The session must end where one script with all these players does, with no expectation failed.
fn check_as_one_script(texts: &[String], solid: bool, seed: u64) -> State {
    let together: String = texts.iter().enumerate().map(|(number, text)| format!("player p{number}\n{text}")).collect();
    let together = parse(&[together], solid).remove(0);
    let mut driver = together.start(VILLAGE.0.source.clone()).unwrap();
    driver.run(&mut Runner::new(&together), &mut []).unwrap();

    let scripts = parse(texts, solid);
    let mut peers = seat(&scripts);
    play(&mut peers, seed, |_, _, _| false);
    for peer in &peers {
        assert_eq!((peer.ending, state(peer)), (Some(Ending::Finished), driver.state()));
        assert_eq!(peer.playing.as_ref().unwrap().1.failures(), []);
    }
    driver.state().clone()
}

#[test]
fn eight_scripts_do_what_they_would_with_no_network() {
    check_as_one_script(&crowd(8), false, 1);
}

#[test]
fn scripts_that_jostle_do_too() {
    assert_ne!(check_as_one_script(&crowd(3), true, 2).hash(), check_as_one_script(&crowd(3), false, 3).hash());
}

#[test]
fn a_script_sees_a_door_open_at_the_tick_at_which_another_opens_it() {
    let end = check_as_one_script(&door_and_item(), false, 4);
    assert_eq!((end.objects.toggled.len(), end.objects.taken.len()), (1, 1));
}

#[test]
fn an_expectation_is_judged_on_the_real_state_and_not_on_the_forecast() {
    let opener = script_at(102.5, 133.5, "wait 8\nselect \"Kitchen door\"\nuse");
    let watcher = script_at(102.5, 132.0, "wait 10\nexpect open \"Kitchen door\"\nexpect closed \"Kitchen door\"");
    let scripts = parse(&[opener, watcher], false);
    let mut peers = seat(&scripts);
    play(&mut peers, 5, |_, _, _| false);
    let failures = peers[1].playing.as_ref().unwrap().1.failures();
    assert_eq!(failures.iter().map(|failure| (failure.line, failure.tick)).collect::<Vec<_>>(), [(4, 10)]);
}

fn idlers(ticks: &[u32]) -> Vec<Script> {
    parse(&ticks.iter().map(|ticks| format!("wait {ticks}")).collect::<Vec<_>>(), false)
}

#[test]
fn all_learn_the_first_wrong_tick_whoever_is_wrong_and_whenever() {
    let scripts = idlers(&[50; 3]);
    for (flips, tick, players) in [
        ([None, Some(1), None], 1, 0b010),
        ([None, None, Some(49)], 49, 0b100),
        ([None, Some(50), None], 50, 0b010),
        ([Some(50), None, None], 50, 0b110),
        // The host hears of the later one first, since that guest's hashes lag less.
        ([None, Some(10), Some(15)], 10, 0b010),
    ] {
        let mut peers = seat(&scripts);
        peers.iter_mut().zip(flips).for_each(|(peer, flip)| peer.flip_at = flip);
        play(&mut peers, tick.into(), |_, _, _| false);
        for peer in &peers {
            assert_eq!(peer.ending, Some(Ending::Desync { tick, players }), "{flips:?}");
            assert_eq!(state(peer).tick, state(&peers[0]).tick);
        }
    }
}

#[test]
fn a_frozen_guest_is_dropped_and_learns_it_when_it_wakes() {
    let scripts = idlers(&[1500, 1500, 1500]);
    let (mut peers, mut froze_at) = (seat(&scripts), None);
    play(&mut peers, 6, |number, peer, now| {
        number == 1 && tick(peer) >= 20 && now < *froze_at.get_or_insert(now) + TIMEOUT + 100 * STEP
    });
    assert_eq!(
        peers.iter().map(|peer| peer.ending.unwrap()).collect::<Vec<_>>()[..],
        [Ending::CutShort { players: 0b10 }, Ending::Dropped, Ending::CutShort { players: 0b10 }]
    );
    assert_eq!(state(&peers[0]), state(&peers[2]));
    assert!(!state(&peers[0]).players[1].present && !state(&peers[1]).players[1].present);
    assert_eq!(state(&peers[0]).tick, 1500);
}

#[test]
fn a_guest_who_leaves_holds_nobody_up_and_a_host_who_leaves_ends_it_for_all() {
    let scripts = idlers(&[1000; 3]);
    let mut peers = seat(&scripts);
    let took = play(&mut peers, 7, |number, peer, now| {
        if tick(peer) >= [100, 20, u32::MAX][number] {
            peer.peer.leave(now);
        }
        false
    });
    assert!(took < TIMEOUT, "{took:?}");
    let endings: Vec<_> = peers.iter().map(|peer| peer.ending.unwrap()).collect();
    assert_eq!(endings, [Ending::HostLeft, Ending::Left, Ending::HostLeft]);
    assert_eq!(state(&peers[0]), state(&peers[2]));
    assert!(!state(&peers[0]).players[1].present);
}

#[test]
fn people_play_at_full_speed_while_the_delay_covers_the_round_trip() {
    const TICKS: u32 = 60;
    let (frame_time, one_way) = (Duration::from_secs(1) / 30, Duration::from_millis(25));
    let opening = Opening::solo(BodySpec::default(), Start::Spawn(VILLAGE.0.source.start().unwrap()));
    let mut people =
        [(0, 1), (1, 4)].map(|(number, lead)| (peer(number, 2, opening.clone()), KeyPilot::new(lead), None));
    let mut flying: Vec<(Duration, usize, Outgoing)> = Vec::new();
    let (mut due, mut marks) = ([Duration::ZERO; 2], [Vec::new(), Vec::new()]);
    let mut began = None;
    for now in (0..).map(Duration::from_millis) {
        for (_, from, Outgoing { to, bytes }) in flying.extract_if(.., |(at, ..)| *at <= now) {
            assert!(people[number_at(to)].0.receive(now, address(from), &bytes));
        }
        for (number, (peer, pilot, driver)) in people.iter_mut().enumerate() {
            if let Some(roster) = peer.roster(now).unwrap().filter(|_| due[number] <= now) {
                let driver =
                    driver.get_or_insert_with(|| Driver::new(VILLAGE.0.source.clone(), &roster.opening).unwrap());
                if let NextStep::Tick(frames) = peer.advance(now, driver.simulation_mut(), pilot).unwrap() {
                    driver.step(&frames, &mut []).unwrap();
                    due[number] = now + frame_time - Duration::from_millis(1);
                    marks[number].extend(frames[1].events.iter().map(|_| driver.state().tick));
                    if (number, driver.state().tick) == (1, 10) {
                        pilot.press(&InputFrame { events: vec![InputEvent::Mark], ..InputFrame::IDLE });
                        began = Some(now);
                    } else if (number, driver.state().tick) == (1, 10 + TICKS) {
                        assert!(now - began.unwrap() <= frame_time * TICKS, "{now:?} since {began:?}");
                        // Alone, it would have been tick 11.
                        return assert_eq!(marks, [[14], [14]]);
                    }
                }
            }
            let mut outgoing = Vec::new();
            peer.transmit(now, &mut outgoing);
            flying.extend(outgoing.into_iter().map(|outgoing| (now + one_way, number, outgoing)));
        }
        assert!(now < TIMEOUT, "the session hangs");
    }
}

#[test]
fn packets_that_would_break_the_link_are_dropped_even_from_a_guest() {
    let scripts = idlers(&[5, 5]);
    let mut peers = seat(&scripts);
    let hello = peers[1].work(STEP).remove(0).bytes;
    assert!(peers[0].peer.receive(STEP, address(1), &hello));

    let slice_beyond_its_message = [&[2, 0, 0, 0, 9, 1, 0x44, 0xB0][..], &[0; 1200]].concat();
    let (unknown_kind, unknown_channel, cut_short) = (vec![9], vec![0, 0, 7, 0, 0], vec![0, 0, 0, 0xFF, 0xFF]);
    // Message 9 is empty, and those before it have not come.
    let empty_after_a_gap = vec![0, 0, 0, 0, 1, 9, 0];
    for packet in [slice_beyond_its_message, empty_after_a_gap, unknown_kind, unknown_channel, cut_short, Vec::new()] {
        let datagram = Datagram { token: 1, body: Body::Packet(packet) };
        assert!(!peers[0].peer.receive(STEP, address(1), &datagram.encode()), "{datagram:?}");
    }
    let goodbye = |token| Datagram { token, body: Body::Goodbye }.encode();
    assert!(!peers[0].peer.receive(STEP, address(2), &goodbye(1)), "a guest's token from another address");
    assert!(!peers[0].peer.receive(STEP, address(1), &goodbye(2)), "a guest's address with another token");
    play(&mut peers, 8, |_, _, _| false);
    assert!(peers.iter().all(|peer| peer.ending == Some(Ending::Finished)));
}

#[test]
fn a_guest_whose_message_makes_no_sense_is_dropped_at_once() {
    let scripts = idlers(&[50, 50, 50]);
    let mut peers = seat(&scripts);
    for (now, number) in [(STEP, 1), (STEP, 2)] {
        let hello = peers[number].work(now).remove(0).bytes;
        peers[0].peer.receive(now, address(number), &hello);
    }
    // A sound packet, whose first message is the one byte 99.
    let nonsense = Datagram { token: 1, body: Body::Packet(vec![0, 0, 0, 0, 1, 0, 1, 99]) };
    assert!(peers[0].peer.receive(STEP, address(1), &nonsense.encode()));
    peers[1].ending = Some(Ending::Dropped);
    let took = play(&mut peers, 11, |number, _, _| number == 1);
    assert!(took < TIMEOUT && !state(&peers[0]).players[1].present, "{took:?}");
    assert_eq!((peers[2].ending, state(&peers[2])), (Some(Ending::CutShort { players: 0b10 }), state(&peers[0])));
}

#[test]
fn a_guest_with_an_absurd_body_crashes_nobody() {
    let scripts = idlers(&[5]);
    let mut rng = Rng::new(10);
    for _ in 0..200 {
        let at = VILLAGE.0.source.start().unwrap();
        let mut number = |usual: Fx| match rng.below(12) {
            0 => Fx::MAX,
            1 => Fx::from_bits(i64::MIN),
            2 => Fx::from_bits(rng.next_u64() as i64 >> rng.below(32)),
            _ => usual,
        };
        let d = number(-at.origin.z);
        let mut vector = |usual: Vec3| Vec3::new(number(usual.x), number(usual.y), number(usual.z));
        let plane = Plane { normal: vector(Vec3::vertical(Fx::ONE)), d };
        let body = transition::Body {
            position: Position { origin: vector(at.origin), ..at },
            velocity: vector(Vec3::vertical(-Fx::ONE)),
            sliding_normal: Some(vector(Vec3::ZERO)),
            contact: Some(Contact { plane, cell: at.cell, walkable: rng.below(2) == 0, water: false }),
            stall: [0, 255][rng.below(2) as usize],
        };
        let mut host = Scripted::new(&scripts[0], 0, 2, 1);
        let mut guest = peer(1, 2, Opening::solo(BodySpec::default(), Start::Body(body)));
        let mut hello = Vec::new();
        guest.transmit(STEP, &mut hello);
        host.peer.receive(STEP, address(1), &hello[0].bytes);
        if let Some(roster) = host.peer.roster(STEP).unwrap() {
            let opening = Opening { solid_players: true, ..roster.opening };
            let mut driver = Driver::new(VILLAGE.0.source.clone(), &opening).unwrap();
            let forward = InputFrame { forward: InputFrame::FULL, ..InputFrame::IDLE };
            for _ in 0..5 {
                driver.step(&[forward.clone(), forward.clone()], &mut []).unwrap();
            }
            assert_eq!(driver.state().tick, 5);
        }
    }
}

#[test]
fn another_protocol_is_named_to_the_guest() {
    let scripts = idlers(&[5, 5]);
    let mut peers = seat(&scripts);
    let in_protocol_9 = |mut bytes: Vec<u8>| {
        bytes.truncate(bytes.len() - 4);
        bytes[4] = 9;
        seal(bytes)
    };
    let hello = in_protocol_9(peers[1].work(STEP).remove(0).bytes);
    peers[0].peer.receive(STEP, address(1), &hello);
    let answer = peers[0].work(STEP).remove(0).bytes;
    assert!(answer.len() < hello.len() && peers[0].playing.is_none());
    peers[1].peer.receive(STEP, address(0), &in_protocol_9(answer));
    let refusal = peers[1].peer.roster(STEP).unwrap_err().to_string();
    assert!(refusal.contains("the protocol version differs: the host has 9, and this build has 3"), "{refusal}");
}

#[test]
fn harm_to_datagrams_breaks_neither_side() {
    let mut rng = Rng::new(9);
    let rounds = std::env::var("DOORSTEP_HARM_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap());
    (0..rounds).for_each(|_| check_datagrams(&rng.bytes(200)));
}
