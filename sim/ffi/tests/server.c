// The functions for servers work from C. Each refuses null pointers, bad ids, NaNs and absurd values, and then changes nothing.
#include <math.h>

#include "expect.h"

#define INVALID(call, words) FAILS(call, INVALID_ARGUMENT, words)
#define GONE(call) FAILS(call, NOT_FOUND, "there is no object 0x00000009")
#define COUNT(array) (sizeof array / sizeof *array)

enum { WOLF = 1, HERO = 2, REMOVED = 9 };
static const DoorstepPosition street = {.cell = 0xA9B40025, .origin = {101, 99, 94}};
static const DoorstepPosition further = {.cell = 0xA9B40025, .origin = {101, 106, 94}};
static const DoorstepQuaternion no_rotation;
static const double absurd[] = {NAN, INFINITY, -INFINITY, 1e300, -1e9, 200000};

static uint64_t hash_of(DoorstepSimulation *simulation) {
    DoorstepSummary summary;
    OK(doorstep_simulation_summary(simulation, &summary));
    return summary.hash;
}

static DoorstepObjectSpec creature(uint32_t id, DoorstepPosition at) {
    DoorstepObjectSpec spec = doorstep_object_spec_default();
    spec.id = id;
    spec.position = at;
    spec.flags = DOORSTEP_FLAG_CREATURE | DOORSTEP_FLAG_GRAVITY | DOORSTEP_FLAG_REPORTS;
    return spec;
}

static DoorstepOrder follow(uint32_t id) {
    DoorstepOrder order = doorstep_order_default();
    order.goal = DOORSTEP_GOAL_MOVE_TO_OBJECT;
    order.object = id;
    return order;
}

static void a_creature_arrives(DoorstepSimulation *simulation) {
    const DoorstepObjectSpec specs[] = {creature(REMOVED, street), creature(WOLF, street), creature(HERO, further)};
    DoorstepPosition placed;
    for (size_t index = 0; index < COUNT(specs); index++) {
        OK(doorstep_object_add(simulation, &specs[index], "", DOORSTEP_PLACE_SLIDING, &placed));
    }
    OK(doorstep_object_remove(simulation, REMOVED));
    const DoorstepOrder order = follow(HERO);
    OK(doorstep_object_steer(simulation, WOLF, &order));
    int endings = 0;
    for (int tick = 0; tick < 90; tick++) {
        OK(doorstep_simulation_step(simulation, NULL, 0, NULL, 0));
        DoorstepReport report = {0};
        for (size_t count = 1; count > 0;) {
            OK(doorstep_simulation_read_reports(simulation, &report, 1, &count));
            endings += count > 0 && report.kind == DOORSTEP_REPORT_KIND_ORDER_ENDED && report.object == WOLF;
        }
    }
    DoorstepObject wolf = {0};
    OK(doorstep_object_get(simulation, WOLF, &wolf));
    EXPECT(endings == 1 && !wolf.active && fabs(wolf.body.position.origin.y - 104.1) < 0.06);
}

static void ids_and_pointers(DoorstepSimulation *simulation) {
    const DoorstepObjectSpec spec = creature(REMOVED, street), taken = creature(WOLF, street);
    const DoorstepOrder order = follow(HERO), lost = follow(REMOVED);
    const DoorstepSweep sweep = {.mover = doorstep_mover_human(), .from = street, .to = further};
    DoorstepPosition placed;
    DoorstepOutcome outcome;
    DoorstepObject object;
    DoorstepSwept swept;
    size_t count;
    bool visible;
    GONE(doorstep_object_remove(simulation, REMOVED));
    GONE(doorstep_object_place(simulation, REMOVED, street, no_rotation, DOORSTEP_PLACE_FORCED, &placed));
    GONE(doorstep_object_move(simulation, REMOVED, street.origin, &outcome));
    GONE(doorstep_object_set_velocity(simulation, REMOVED, street.origin));
    GONE(doorstep_object_set_spin(simulation, REMOVED, street.origin));
    GONE(doorstep_object_set_target(simulation, WOLF, true, REMOVED));
    GONE(doorstep_object_set_flags(simulation, REMOVED, 0));
    GONE(doorstep_object_set_scale(simulation, REMOVED, 1));
    GONE(doorstep_object_set_run_rate(simulation, REMOVED, 1));
    GONE(doorstep_object_set_door(simulation, REMOVED, true));
    GONE(doorstep_object_steer(simulation, REMOVED, &order));
    GONE(doorstep_object_steer(simulation, WOLF, &lost));
    GONE(doorstep_object_stop(simulation, REMOVED));
    GONE(doorstep_object_stick(simulation, WOLF, REMOVED));
    GONE(doorstep_object_get(simulation, REMOVED, &object));
    GONE(doorstep_object_cells(simulation, REMOVED, NULL, 0, &count));
    GONE(doorstep_object_can_see(simulation, WOLF, REMOVED, &visible));

    INVALID(doorstep_object_add(simulation, &taken, "", 0, &placed), "already");
    INVALID(doorstep_object_add(simulation, &spec, "", 7, &placed), "no kind of placement");
    INVALID(doorstep_object_add(simulation, &spec, "a\nb", 0, &placed), "printable");
    INVALID(doorstep_object_add(NULL, &spec, "", 0, &placed), "`simulation`");
    INVALID(doorstep_object_add(simulation, NULL, "", 0, &placed), "`spec`");
    INVALID(doorstep_object_add(simulation, &spec, NULL, 0, &placed), "`name`");
    INVALID(doorstep_object_add(simulation, &spec, "", 0, NULL), "`placed`");
    INVALID(doorstep_object_remove(NULL, WOLF), "`simulation`");
    INVALID(doorstep_object_place(simulation, WOLF, street, no_rotation, 0, NULL), "`placed`");
    INVALID(doorstep_object_move(simulation, WOLF, street.origin, NULL), "`outcome`");
    INVALID(doorstep_object_steer(simulation, WOLF, NULL), "`order`");
    INVALID(doorstep_object_stick(simulation, WOLF, WOLF), "its own goal");
    INVALID(doorstep_object_get(simulation, WOLF, NULL), "`object`");
    INVALID(doorstep_object_cells(simulation, WOLF, NULL, 1, &count), "`cells`");
    INVALID(doorstep_object_can_see(simulation, WOLF, HERO, NULL), "`visible`");
    INVALID(doorstep_simulation_moving(simulation, NULL, 0, NULL), "`count`");
    INVALID(doorstep_simulation_read_reports(simulation, NULL, 1, &count), "`reports`");
    INVALID(doorstep_simulation_sweep(simulation, NULL, NULL, 0, &swept), "`sweep`");
    INVALID(doorstep_simulation_sweep(simulation, &sweep, NULL, 1, &swept), "`touched`");
    INVALID(doorstep_simulation_recorded_summary(simulation, NULL), "`summary`");
}

static void numbers(DoorstepSimulation *simulation, double value) {
    DoorstepObjectSpec spec = creature(REMOVED, street);
    spec.shape = (DoorstepShape){.kind = DOORSTEP_SHAPE_BALL, .size = {.x = 0.1}};
    DoorstepOrder order = follow(HERO);
    order.gives_up = true;
    DoorstepSweep sweep = {.mover = doorstep_mover_human(), .from = street, .to = further};
    DoorstepPosition placed, away = street;
    DoorstepSwept swept;
    DoorstepOutcome outcome;
    double *of_spec[] = {&spec.shape.size.x, &spec.position.origin.z, &spec.rotation.w, &spec.velocity.x, &spec.spin.y,
                         &spec.scale,        &spec.run_rate,          &spec.friction,   &spec.elasticity};
    double *of_order[] = {&order.stop_distance, &order.least_distance, &order.give_up_distance, &order.speed,
                          &order.run_threshold};
    for (size_t index = 0; index < COUNT(of_spec); index++) {
        const double usual = *of_spec[index];
        *of_spec[index] = value;
        INVALID(doorstep_object_add(simulation, &spec, "", DOORSTEP_PLACE_FORCED, &placed), "");
        *of_spec[index] = usual;
    }
    for (size_t index = 0; index < COUNT(of_order); index++) {
        const double usual = *of_order[index];
        *of_order[index] = value;
        INVALID(doorstep_object_steer(simulation, WOLF, &order), "");
        *of_order[index] = usual;
    }
    away.origin.x = sweep.to.origin.y = value;
    INVALID(doorstep_object_place(simulation, WOLF, away, no_rotation, DOORSTEP_PLACE_FORCED, &placed), "");
    INVALID(doorstep_object_move(simulation, WOLF, away.origin, &outcome), "");
    INVALID(doorstep_object_set_velocity(simulation, WOLF, away.origin), "");
    INVALID(doorstep_object_set_spin(simulation, WOLF, away.origin), "");
    INVALID(doorstep_object_set_scale(simulation, WOLF, value), "");
    INVALID(doorstep_object_set_run_rate(simulation, WOLF, value), "");
    INVALID(doorstep_simulation_sweep(simulation, &sweep, NULL, 0, &swept), "");
}

static void cells_and_terrain(const DoorstepWorld *world) {
    const DoorstepPosition lost = {.cell = street.cell, .origin = {.x = NAN}};
    DoorstepTerrain terrain = {0};
    DoorstepPosition located;
    size_t count;
    bool seen_outside;
    double length;
    OK(doorstep_world_terrain(world, street, &terrain));
    EXPECT(terrain.found && terrain.walkable && terrain.position.origin.z == 94);
    INVALID(doorstep_world_terrain(world, lost, &terrain), "NaN");
    INVALID(doorstep_world_terrain(world, street, NULL), "`terrain`");
    INVALID(doorstep_world_locate(world, lost, &located), "NaN");
    INVALID(doorstep_world_locate(NULL, street, &located), "`world`");
    FAILS(doorstep_world_visible_cells(world, 0xA9B40FFF, NULL, 0, &count, &seen_outside), NOT_FOUND, "0xA9B40FFF");
    INVALID(doorstep_world_visible_cells(world, 0xA9B4010A, NULL, 1, &count, &seen_outside), "`cells`");
    FAILS(doorstep_world_setup_size(world, 0x02000009, &length, &length), BAD_DATA, "only DAT files");
    INVALID(doorstep_world_setup_size(world, 0x02000001, NULL, &length), "`radius`");
    INVALID(doorstep_world_set_memory_budget(NULL, 0), "`world`");
    INVALID(doorstep_world_memory_used(world, NULL), "`bytes`");
}

int main(void) {
    DoorstepWorld *world;
    DoorstepSimulation *simulation;
    OK(doorstep_world_open_village("mended", &world));
    OK(doorstep_simulation_new(world, false, &simulation));
    a_creature_arrives(simulation);
    const uint64_t hash = hash_of(simulation);
    ids_and_pointers(simulation);
    for (size_t index = 0; index < COUNT(absurd); index++) {
        numbers(simulation, absurd[index]);
    }
    EXPECT(hash_of(simulation) == hash);
    cells_and_terrain(world);
    doorstep_simulation_free(simulation);
    doorstep_world_free(world);
    return EXIT_SUCCESS;
}
