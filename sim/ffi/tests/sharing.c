// Records a tick in a world of DAT files, and runs a command, which must fail, while the recording is still open.
// Usage: sharing WORLD RECORDING COMMAND
#include "expect.h"

int main(int argc, char **argv) {
    EXPECT(argc == 4);
    DoorstepWorld *world;
    DoorstepSimulation *simulation;
    OK(doorstep_world_open_dat(argv[1], "mended", &world));
    OK(doorstep_simulation_new(world, false, &simulation));
    const DoorstepBodySpec human = doorstep_body_spec_human();
    const DoorstepPosition yard = {.cell = 0xA9B40018, .origin = {57.435, 187, 94.005}};
    uint32_t player;
    OK(doorstep_simulation_spawn(simulation, &human, yard, &player));
    OK(doorstep_simulation_start_recording(simulation, argv[2]));
    OK(doorstep_simulation_step(simulation, NULL, 0, NULL, 0));
    EXPECT(system(argv[3]) != 0);
    doorstep_simulation_free(simulation);
    doorstep_world_free(world);
    return EXIT_SUCCESS;
}
