// Every function refuses null pointers, NaNs and absurd values, says why, and leaves things as they were.
// Usage: mistakes DAT-FOLDER, in a folder where it may write.
#include <math.h>

#include "expect.h"

#define INVALID(call, words) FAILS(call, INVALID_ARGUMENT, words)

static const DoorstepPosition street = {.cell = 0xA9B40025, .origin = {101, 99, 94}};
static const DoorstepPosition nowhere = {.cell = 0x12340001, .origin = {10, 10, 0}};
static const DoorstepVec3 ahead = {101, 99.5, 94};
static const double absurd[] = {NAN, INFINITY, -INFINITY, 1e300, -1e9, 100000};
#define EACH_ABSURD(value) for (const double *value = absurd; value < absurd + sizeof absurd / sizeof *absurd; value++)

static void opening(const char *folder) {
    DoorstepWorld *world = NULL;
    INVALID(doorstep_world_open_village(NULL, &world), "`rules` is null");
    INVALID(doorstep_world_open_village("mended", NULL), "`world` is null");
    INVALID(doorstep_world_open_village("999", &world), "the rules are");
    INVALID(doorstep_world_open_dat(NULL, "mended", &world), "`folder` is null");
    INVALID(doorstep_world_open_dat("\xFF", "mended", &world), "not UTF-8");
    INVALID(doorstep_world_open_dat(folder, "mended", NULL), "`world` is null");
    FAILS(doorstep_world_open_dat("no such folder", "mended", &world), IO, "no such folder");
    FAILS(doorstep_world_open_dat(".", "mended", &world), IO, "client_cell_1.dat");
    INVALID(doorstep_world_parse(NULL, "x", 1, "mended", &world), "`name` is null");
    INVALID(doorstep_world_parse("hut.toml", NULL, 1, "mended", &world), "`bytes` is null");
    INVALID(doorstep_world_parse("hut.toml", "x", SIZE_MAX, "mended", &world), "at most");
    FAILS(doorstep_world_parse("hut.toml", NULL, 0, "mended", &world), BAD_DATA, "empty");
    FAILS(doorstep_world_parse("hut.toml", "\n\nx = [", 7, "mended", &world), BAD_DATA, "hut.toml: line 3");
    FAILS(doorstep_world_parse("hut.toml", "base = 'gone'", 13, "mended", &world), BAD_DATA, "cannot open the base");
    EXPECT(world == NULL);

    DoorstepPosition position;
    INVALID(doorstep_position_parse(NULL, &position), "null");
    INVALID(doorstep_position_parse("0xA9B40025 [1 2 3]", NULL), "null");
    INVALID(doorstep_position_parse("0xA9B40025 [1 2]", &position), "3 numbers");
    doorstep_world_free(NULL);
    doorstep_simulation_free(NULL);
    doorstep_state_free(NULL);
}

static void moving(const DoorstepWorld *world) {
    DoorstepMover mover = doorstep_mover_human();
    DoorstepBody body = {.position = street, .contact = {.normal = {0, 0, 1}, .d = -94, .cell = street.cell}};
    body.has_contact = body.has_sliding_normal = true;
    DoorstepNeighbour other = {.position = {.cell = street.cell, .origin = {110, 99, 94}}, .mover = mover};
    DoorstepVec3 target = ahead;
    DoorstepOutcome outcome;
    INVALID(doorstep_move(NULL, &mover, &body, target, NULL, 0, &outcome), "`world`");
    INVALID(doorstep_move(world, NULL, &body, target, NULL, 0, &outcome), "`mover`");
    INVALID(doorstep_move(world, &mover, NULL, target, NULL, 0, &outcome), "`body`");
    INVALID(doorstep_move(world, &mover, &body, target, NULL, 1, &outcome), "`others`");
    INVALID(doorstep_move(world, &mover, &body, target, &other, SIZE_MAX, &outcome), "at most");
    INVALID(doorstep_move(world, &mover, &body, target, NULL, 0, NULL), "`outcome`");
    static const DoorstepNeighbour crowd[DOORSTEP_MAX_NEIGHBOURS + 1];
    INVALID(doorstep_move(world, &mover, &body, target, crowd, DOORSTEP_MAX_NEIGHBOURS + 1, &outcome), "at most 64");

    double *numbers[] = {&target.x,        &body.position.origin.z,  &body.velocity.y,        &body.contact.d,
                         &mover.step_up,   &body.contact.normal.x,   &body.sliding_normal.x,  &mover.foot.radius,
                         &mover.step_down, &other.position.origin.x, &other.mover.head.radius, &mover.head.centre.z,
                         &mover.elasticity};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        const double good = *numbers[index];
        EACH_ABSURD(value) {
            *numbers[index] = *value;
            INVALID(doorstep_move(world, &mover, &body, target, &other, 1, &outcome), " ");
        }
        *numbers[index] = good;
    }
    EXPECT(body.position.origin.y == street.origin.y);
    OK(doorstep_move(world, &mover, &body, target, &other, 1, &outcome));
    EXPECT(outcome.ok && body.position.origin.y > street.origin.y);

    DoorstepBody bodies[] = {{.position = nowhere}, {.position = street, .stall = 3}, {.position = street}};
    const DoorstepVec3 targets[] = {ahead, ahead, ahead};
    DoorstepMoveResult results[3];
    INVALID(doorstep_move_batch(NULL, &mover, bodies, targets, 3, results), "`world`");
    INVALID(doorstep_move_batch(world, NULL, bodies, targets, 3, results), "`mover`");
    INVALID(doorstep_move_batch(world, &mover, NULL, targets, 3, results), "`bodies`");
    INVALID(doorstep_move_batch(world, &mover, bodies, NULL, 3, results), "`targets`");
    INVALID(doorstep_move_batch(world, &mover, bodies, targets, 3, NULL), "`results`");
    OK(doorstep_move_batch(world, &mover, NULL, NULL, 0, NULL));
    FAILS(doorstep_move_batch(world, &mover, bodies, targets, 3, results), NOT_FOUND, "move 0: cell 0x12340001");
    EXPECT(results[1].status == DOORSTEP_STATUS_INVALID_ARGUMENT && bodies[1].position.origin.y == street.origin.y);
    EXPECT(results[2].status == DOORSTEP_STATUS_OK && bodies[2].position.origin.y > street.origin.y);

    DoorstepCase description;
    INVALID(doorstep_move_describe(NULL, target, &description), "`body`");
    INVALID(doorstep_move_describe(&body, target, NULL), "`description`");
}

static void querying(const DoorstepWorld *world) {
    const DoorstepVec3 up = {0, 0, 1}, zero = {0, 0, 0};
    DoorstepWall wall;
    DoorstepFloor floor;
    DoorstepPosition position;
    INVALID(doorstep_cast_ray(NULL, street.cell, ahead, up, 1, &wall), "`world`");
    INVALID(doorstep_cast_ray(world, street.cell, ahead, up, 1, NULL), "`wall`");
    INVALID(doorstep_cast_ray(world, street.cell, ahead, zero, 1, &wall), "direction");
    INVALID(doorstep_cast_ray(world, street.cell, ahead, up, -1, &wall), "range");
    INVALID(doorstep_cast_ray(world, street.cell, ahead, up, NAN, &wall), "`range` cannot be NaN");
    INVALID(doorstep_find_floor(NULL, street, 1, &floor), "`world`");
    INVALID(doorstep_find_floor(world, street, 1, NULL), "`floor`");
    INVALID(doorstep_place_camera(NULL, street, ahead, &position), "`world`");
    INVALID(doorstep_place_camera(world, street, ahead, NULL), "`camera`");
    EACH_ABSURD(value) {
        const DoorstepPosition bad = {.cell = street.cell, .origin = {*value, 0, 0}};
        INVALID(doorstep_cast_ray(world, bad.cell, bad.origin, up, 1, &wall), " ");
        INVALID(doorstep_find_floor(world, bad, 1, &floor), " ");
        INVALID(doorstep_place_camera(world, street, bad.origin, &position), " ");
    }
    const uint32_t cells[] = {0, 0xA9B40000, 0xA9B40041, 0xA9B4FFFF, 0xFFFF0001, UINT32_MAX, nowhere.cell};
    for (size_t index = 0; index < sizeof cells / sizeof *cells; index++) {
        FAILS(doorstep_cast_ray(world, cells[index], ahead, up, 1, &wall), NOT_FOUND, "not in this world");
    }

    DoorstepMover mover;
    size_t count;
    INVALID(doorstep_world_start(NULL, &position), "`world`");
    INVALID(doorstep_world_start(world, NULL), "`start`");
    INVALID(doorstep_world_mover(NULL, 0x02000001, &mover), "`world`");
    INVALID(doorstep_world_mover(world, 0x02000001, NULL), "`mover`");
    FAILS(doorstep_world_mover(world, 7, &mover), BAD_DATA, "Setup 0x00000007");
    INVALID(doorstep_world_entities(NULL, 0xA9B4, NULL, 0, &count), "`world`");
    INVALID(doorstep_world_entities(world, 0xA9B4, NULL, 1, &count), "`entities`");
    INVALID(doorstep_world_entities(world, 0xA9B4, NULL, 0, NULL), "`count`");
    OK(doorstep_world_entities(world, 0xFFFF, NULL, 0, &count));
    EXPECT(count == 0);
    INVALID(doorstep_world_set_door(NULL, 0, true), "`world`");
    FAILS(doorstep_world_set_door(world, 0xA9B4FFFF, true), NOT_FOUND, "no door");
}

static void adding_players(DoorstepSimulation *simulation) {
    DoorstepBodySpec spec = doorstep_body_spec_human();
    const DoorstepBody lost = {.position = nowhere}, fast = {.position = street, .velocity = {1e5, 0, 0}};
    uint32_t number;
    INVALID(doorstep_simulation_spawn(NULL, &spec, street, &number), "`simulation`");
    INVALID(doorstep_simulation_spawn(simulation, NULL, street, &number), "`spec`");
    INVALID(doorstep_simulation_spawn(simulation, &spec, street, NULL), "`number`");
    FAILS(doorstep_simulation_spawn(simulation, &spec, nowhere, &number), NOT_FOUND, "0x12340001");
    INVALID(doorstep_simulation_add_body(NULL, &spec, &lost, &number), "`simulation`");
    INVALID(doorstep_simulation_add_body(simulation, &spec, NULL, &number), "`body`");
    INVALID(doorstep_simulation_add_body(simulation, &spec, &fast, &number), "velocity");
    FAILS(doorstep_simulation_add_body(simulation, &spec, &lost, &number), NOT_FOUND, "0x12340001");
    EACH_ABSURD(value) {
        const DoorstepPosition bad = {.cell = street.cell, .origin = {*value, 0, 0}};
        INVALID(doorstep_simulation_spawn(simulation, &spec, bad, &number), " ");
        spec.scale = *value;
        INVALID(doorstep_simulation_spawn(simulation, &spec, street, &number), "scale");
        spec.scale = 1;
    }
    OK(doorstep_simulation_spawn(simulation, &spec, street, &number));
    EXPECT(number == 0);
}

static void stepping(DoorstepSimulation *simulation) {
    const DoorstepInput inputs[2] = {{.forward = INT16_MIN}};
    INVALID(doorstep_simulation_step(NULL, inputs, 1, NULL, 0), "`simulation`");
    INVALID(doorstep_simulation_step(simulation, NULL, 1, NULL, 0), "`inputs`");
    INVALID(doorstep_simulation_step(simulation, inputs, 1, NULL, 1), "`events`");
    INVALID(doorstep_simulation_step(simulation, inputs, 2, NULL, 0), "2 inputs for 1 players");
    static DoorstepEvent events[DOORSTEP_MAX_EVENTS + 1];
    INVALID(doorstep_simulation_step(simulation, inputs, 1, events, 1), "event 0: 0 is no kind");
    EACH_ABSURD(value) {
        const uint32_t kinds[] = {DOORSTEP_EVENT_JUMP, DOORSTEP_EVENT_RUN_RATE, DOORSTEP_EVENT_TELEPORT};
        for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++) {
            events[0] = (DoorstepEvent){.kind = kinds[index], .value = *value, .position.origin.x = *value};
            INVALID(doorstep_simulation_step(simulation, inputs, 1, events, 1), "event 0: ");
        }
    }
    for (size_t index = 0; index <= DOORSTEP_MAX_EVENTS; index++) {
        events[index] = (DoorstepEvent){.kind = DOORSTEP_EVENT_MARK};
    }
    INVALID(doorstep_simulation_step(simulation, inputs, 1, events, DOORSTEP_MAX_EVENTS + 1), "at most 255");
    events[0].player = 1;
    INVALID(doorstep_simulation_step(simulation, inputs, 1, events, 1), "no player 1");

    DoorstepPlayer player;
    DoorstepSummary summary;
    size_t count;
    INVALID(doorstep_simulation_player(NULL, 0, &player), "`simulation`");
    INVALID(doorstep_simulation_player(simulation, 0, NULL), "`player`");
    INVALID(doorstep_simulation_player(simulation, UINT32_MAX, &player), "no player");
    INVALID(doorstep_simulation_entities(NULL, 0xA9B4, NULL, 0, &count), "`simulation`");
    INVALID(doorstep_simulation_summary(NULL, &summary), "`simulation`");
    INVALID(doorstep_simulation_summary(simulation, NULL), "`summary`");
    OK(doorstep_simulation_summary(simulation, &summary));
    EXPECT(summary.tick == 0 && summary.player_count == 1);
    OK(doorstep_simulation_step(simulation, inputs, 1, NULL, 0));
}

static void saving_and_recording(DoorstepSimulation *simulation) {
    DoorstepState *state;
    DoorstepSummary summary;
    INVALID(doorstep_state_new(NULL), "`state`");
    OK(doorstep_state_new(&state));
    INVALID(doorstep_state_summary(NULL, &summary), "`state`");
    INVALID(doorstep_state_summary(state, NULL), "`summary`");
    INVALID(doorstep_simulation_save(NULL, state), "`simulation`");
    INVALID(doorstep_simulation_save(simulation, NULL), "`state`");
    INVALID(doorstep_simulation_restore(NULL, state), "`simulation`");
    INVALID(doorstep_simulation_restore(simulation, NULL), "`state`");

    INVALID(doorstep_simulation_start_recording(NULL, "mistakes.rec"), "`simulation`");
    INVALID(doorstep_simulation_start_recording(simulation, NULL), "`path`");
    INVALID(doorstep_simulation_finish_recording(NULL), "`simulation`");
    FAILS(doorstep_simulation_finish_recording(simulation), WRONG_STATE, "not recording");
    FAILS(doorstep_simulation_start_recording(simulation, "no such folder/a.rec"), IO, "no such folder/a.rec");
    OK(doorstep_simulation_start_recording(simulation, "mistakes.rec"));
    FAILS(doorstep_simulation_start_recording(simulation, "other.rec"), WRONG_STATE, "is recording");
    FAILS(doorstep_simulation_restore(simulation, state), WRONG_STATE, "is recording");
    OK(doorstep_simulation_finish_recording(simulation));
    FAILS(doorstep_simulation_start_recording(simulation, "mistakes.rec"), IO, "exists");
    doorstep_state_free(state);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    EXPECT(doorstep_interface_version() == DOORSTEP_INTERFACE_VERSION && *doorstep_last_error() == 0);
    opening(argv[1]);

    DoorstepWorld *world;
    OK(doorstep_world_open_village("mended", &world));
    moving(world);
    querying(world);

    DoorstepSimulation *simulation;
    INVALID(doorstep_simulation_new(NULL, false, &simulation), "`world`");
    INVALID(doorstep_simulation_new(world, false, NULL), "`simulation`");
    OK(doorstep_simulation_new(world, false, &simulation));
    // A simulation outlives its world.
    doorstep_world_free(world);
    adding_players(simulation);
    stepping(simulation);
    saving_and_recording(simulation);
    doorstep_simulation_free(simulation);
    return EXIT_SUCCESS;
}
