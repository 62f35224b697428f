// Reads moves as cases.jq writes them, and prints the results as JSON. Usage: cases DAT-FOLDER
//
// Several threads first make all the moves in one world at once, while it is still loading. Each must get the very
// results that a batch then gives.
#include <inttypes.h>
#include <pthread.h>

#include "expect.h"

enum { MAX_CASES = 4096, THREADS = 4 };

typedef struct {
    DoorstepBody bodies[MAX_CASES];
    DoorstepOutcome outcomes[MAX_CASES];
    size_t first;
} Worker;

static DoorstepWorld *world;
static DoorstepBody bodies[MAX_CASES];
static DoorstepVec3 targets[MAX_CASES];
static DoorstepMoveResult results[MAX_CASES];
static Worker workers[THREADS];
static size_t count;

static double read_number(void) {
    double number;
    EXPECT(scanf("%lf", &number) == 1);
    return number;
}

static DoorstepVec3 read_vector(void) {
    const double x = read_number(), y = read_number(), z = read_number();
    return (DoorstepVec3){x, y, z};
}

static void read_cases(void) {
    for (uint32_t cell; scanf("%" SCNx32, &cell) == 1; count++) {
        EXPECT(count < MAX_CASES);
        DoorstepBody *body = &bodies[count];
        body->position = (DoorstepPosition){.cell = cell, .origin = read_vector()};
        targets[count] = read_vector();
        body->velocity = read_vector();
        body->stall = (uint8_t)read_number();
        body->has_sliding_normal = read_number() != 0;
        body->sliding_normal = read_vector();
        body->has_contact = read_number() != 0;
        body->contact.normal = read_vector();
        body->contact.d = read_number();
        body->contact.cell = (uint32_t)read_number();
        body->contact.walkable = read_number() != 0;
        body->contact.water = read_number() != 0;
    }
}

static void *move_singly(void *argument) {
    Worker *worker = argument;
    const DoorstepMover human = doorstep_mover_human();
    for (size_t done = 0; done < count; done++) {
        const size_t next = (worker->first + done) % count;
        worker->bodies[next] = bodies[next];
        OK(doorstep_move(world, &human, &worker->bodies[next], targets[next], NULL, 0, &worker->outcomes[next]));
    }
    return NULL;
}

static bool is_same(DoorstepVec3 a, DoorstepVec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static void print_vector(const char *name, DoorstepVec3 vector) {
    printf("\"%s\":[%.17g,%.17g,%.17g],", name, vector.x, vector.y, vector.z);
}

static void print_result(const DoorstepBody *body, const DoorstepOutcome *outcome) {
    printf("{\"ok\":%s,\"cell\":\"0x%08" PRIX32 "\",", outcome->ok ? "true" : "false", body->position.cell);
    print_vector("pos", body->position.origin);
    print_vector("velocity", body->velocity);
    if (body->has_sliding_normal) {
        print_vector("sliding_normal", body->sliding_normal);
    }
    if (body->has_contact) {
        printf("\"contact\":{\"cell\":\"0x%08" PRIX32 "\",\"d\":%.17g,", body->contact.cell, body->contact.d);
        print_vector("normal", body->contact.normal);
        printf("\"walkable\":%s},", body->contact.walkable ? "true" : "false");
    }
    printf("\"stationary_fall\":%d}\n", body->stall);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    OK(doorstep_world_open_dat(argv[1], "2", &world));
    read_cases();

    pthread_t threads[THREADS];
    for (size_t thread = 0; thread < THREADS; thread++) {
        workers[thread].first = thread * count / THREADS;
        EXPECT(pthread_create(&threads[thread], NULL, move_singly, &workers[thread]) == 0);
    }
    for (size_t thread = 0; thread < THREADS; thread++) {
        EXPECT(pthread_join(threads[thread], NULL) == 0);
    }

    const DoorstepMover human = doorstep_mover_human();
    OK(doorstep_move_batch(world, &human, bodies, targets, count, results));
    for (size_t index = 0; index < count; index++) {
        for (const Worker *worker = workers; worker < workers + THREADS; worker++) {
            EXPECT(worker->bodies[index].position.cell == bodies[index].position.cell);
            EXPECT(is_same(worker->bodies[index].position.origin, bodies[index].position.origin));
            EXPECT(is_same(worker->bodies[index].velocity, bodies[index].velocity));
            EXPECT(is_same(worker->outcomes[index].collision_normal, results[index].outcome.collision_normal));
        }
        print_result(&bodies[index], &results[index].outcome);
    }
    doorstep_world_free(world);
    return EXIT_SUCCESS;
}
