// Walks through the village as walk.walk does, and prints the final hash. Given a path, it also records the walk there.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "doorstep.h"

static void check(DoorstepStatus status) {
    if (status != DOORSTEP_STATUS_OK) {
        fprintf(stderr, "%s\n", doorstep_last_error());
        exit(EXIT_FAILURE);
    }
}

static void hold(DoorstepSimulation *simulation, DoorstepInput input, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        check(doorstep_simulation_step(simulation, &input, 1, NULL, 0));
    }
}

int main(int argc, char **argv) {
    DoorstepWorld *world;
    DoorstepSimulation *simulation;
    check(doorstep_world_open_village("mended", &world));
    check(doorstep_simulation_new(world, false, &simulation));

    const DoorstepBodySpec human = doorstep_body_spec_human();
    const DoorstepPosition street = {.cell = 0xA9B40025, .origin = {101, 99, 94}};
    uint32_t player;
    check(doorstep_simulation_spawn(simulation, &human, street, &player));
    if (argc > 1) {
        check(doorstep_simulation_start_recording(simulation, argv[1]));
    }

    const DoorstepInput run = {.forward = DOORSTEP_FULL, .run = true};
    const DoorstepEvent jump = {.kind = DOORSTEP_EVENT_JUMP, .player = player, .value = 0.5};
    hold(simulation, run, 60);
    check(doorstep_simulation_step(simulation, &run, 1, &jump, 1));
    hold(simulation, run, 149);
    hold(simulation, (DoorstepInput){.forward = DOORSTEP_FULL, .turn = DOORSTEP_FULL}, 30);

    if (argc > 1) {
        check(doorstep_simulation_finish_recording(simulation));
    }
    DoorstepSummary summary;
    check(doorstep_simulation_summary(simulation, &summary));
    printf("%016" PRIx64 "\n", summary.hash);

    doorstep_simulation_free(simulation);
    doorstep_world_free(world);
    return EXIT_SUCCESS;
}
