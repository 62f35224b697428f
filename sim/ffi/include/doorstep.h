// Doorstep: bit-exact character physics for Asheron's Call worlds. MIT licence.
//
// Errors    A function that can fail returns a DoorstepStatus, and doorstep_last_error() says why. It then leaves
//           its outputs alone, unless it says otherwise. A null pointer, a NaN or a number beyond its limit is an
//           error. Only an array with a count of 0, and a handle that is being freed, may be null.
// Threads   Any function may be called from any thread, also on one handle at once. Queries of one world run in
//           parallel, and calls on one simulation or state take turns. The exception: nothing may use a handle
//           while or after it is freed.
// Memory    No pointer is kept after a call returns. Handles may be freed in any order.
// Numbers   Lengths are in metres, with x east, y north and z up. Each double is rounded to 2^-32 on the way in and
//           is exact on the way out, so handing a result back loses nothing.
// Text      Strings and paths are UTF-8 and end in a zero, on Windows too.
// Versions  A released function or structure never changes. DOORSTEP_INTERFACE_VERSION rises when some are added.
//           Enumerations may gain values, so take any status but DOORSTEP_STATUS_OK for a failure.

#ifndef DOORSTEP_H
#define DOORSTEP_H

// Generated. After a change to the crate, run `cbindgen --output include/doorstep.h` in its folder.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of the interface that this header describes.
#define DOORSTEP_INTERFACE_VERSION 1

// The room for an entity's name. A longer one is cut short.
#define DOORSTEP_NAME_BYTES 128

// An axis pushed all the way.
#define DOORSTEP_FULL 32767

// The most events of one player in one tick.
#define DOORSTEP_MAX_EVENTS 255

// A player who is not in the world enters it at `position`, or as near as there is room.
#define DOORSTEP_EVENT_JOIN 1

// The player leaves the world.
#define DOORSTEP_EVENT_LEAVE 2

// The body stops, and goes to `position` or as near as there is room.
#define DOORSTEP_EVENT_TELEPORT 3

// A grounded body jumps, with `value` as its power, from 0 to 1.
#define DOORSTEP_EVENT_JUMP 4

// From now on running is at `value` times 4 m/s, from 0 to 12.5.
#define DOORSTEP_EVENT_RUN_RATE 5

// Selects `entity`.
#define DOORSTEP_EVENT_SELECT 6

// Selects nothing.
#define DOORSTEP_EVENT_DESELECT 7

// Selects what is seen from the eyes through `position.origin`, in the coordinates of the body's landblock.
#define DOORSTEP_EVENT_PICK 8

// Uses the selected entity, if it is within 4 m and in sight.
#define DOORSTEP_EVENT_USE 9

// Says "it happened here" in a recording, which is the tick that `doorstep explain` tells. It changes no state.
#define DOORSTEP_EVENT_MARK 10

// The jump key goes down. An animated body that stands still then keeps its place until it jumps.
#define DOORSTEP_EVENT_CHARGE 11

// The body goes to `position` or as near as there is room, and keeps its velocity and its gait.
#define DOORSTEP_EVENT_CORRECT 12

// The jump key is let go without a jump.
#define DOORSTEP_EVENT_CANCEL_CHARGE 13

// Opens the door `entity` from anywhere, as a server does.
#define DOORSTEP_EVENT_OPEN_DOOR 14

// Closes the door `entity` from anywhere.
#define DOORSTEP_EVENT_CLOSE_DOOR 15

// The most other bodies in one move.
#define DOORSTEP_MAX_NEIGHBOURS 64

// The room in a `DoorstepCase`, which is enough for any.
#define DOORSTEP_CASE_BYTES 640

// How many steps make a second.
#define DOORSTEP_TICKS_PER_SECOND 30

// How a call went.
enum DoorstepStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It succeeded.
    DOORSTEP_STATUS_OK = 0,
    // A pointer is null, or a value is a NaN or outside its limits.
    DOORSTEP_STATUS_INVALID_ARGUMENT = 1,
    // The world has no such cell or door, or no start.
    DOORSTEP_STATUS_NOT_FOUND = 2,
    // There is no room for a body there.
    DOORSTEP_STATUS_NO_ROOM = 3,
    // The world's text has a mistake, or its files are damaged.
    DOORSTEP_STATUS_BAD_DATA = 4,
    // A file cannot be opened or written.
    DOORSTEP_STATUS_IO = 5,
    // The simulation cannot do that just now, as when it is recording.
    DOORSTEP_STATUS_WRONG_STATE = 6,
    // A bug in Doorstep. Free the handles that the call was given.
    DOORSTEP_STATUS_INTERNAL = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum DoorstepStatus DoorstepStatus;
#else
typedef uint32_t DoorstepStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of entity.
enum DoorstepEntityKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Stands in the way.
    DOORSTEP_ENTITY_KIND_CHARACTER = 0,
    // Is never in the way. Using it picks it up.
    DOORSTEP_ENTITY_KIND_ITEM = 1,
    // Is solid while closed.
    DOORSTEP_ENTITY_KIND_DOOR = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum DoorstepEntityKind DoorstepEntityKind;
#else
typedef uint32_t DoorstepEntityKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a surface belongs to.
enum DoorstepOwner
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Nothing was hit.
    DOORSTEP_OWNER_NONE = 0,
    // The walls, floor and ceiling of the indoor cell `id`.
    DOORSTEP_OWNER_CELL = 1,
    // The ground of the outdoor cell `id`.
    DOORSTEP_OWNER_TERRAIN = 2,
    // The shell of building number `index` in the landblock `id`.
    DOORSTEP_OWNER_BUILDING = 3,
    // Static object number `index` in the landblock `id`.
    DOORSTEP_OWNER_OBJECT = 4,
    // The character or door `id`.
    DOORSTEP_OWNER_ENTITY = 5,
    // The other body `id`.
    DOORSTEP_OWNER_BODY = 6,
    // Something that this version of the interface has no name for.
    DOORSTEP_OWNER_OTHER = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum DoorstepOwner DoorstepOwner;
#else
typedef uint32_t DoorstepOwner;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Players in a world, who move a tick at a time. It has its own doors, which begin as the world's files have them.
typedef struct DoorstepSimulation DoorstepSimulation;

// A saved state. With the world and the inputs, it decides every later one.
typedef struct DoorstepState DoorstepState;

// A world: its geometry, its rules, and which of its doors are open.
typedef struct DoorstepWorld DoorstepWorld;

// A point or a direction.
typedef struct DoorstepVec3 {
    // East.
    double x;
    // North.
    double y;
    // Up.
    double z;
} DoorstepVec3;

// A sphere of a mover.
typedef struct DoorstepSphere {
    // Measured from the feet, with +y forward.
    struct DoorstepVec3 centre;
    // From 0.02 to 12 m.
    double radius;
} DoorstepSphere;

// The size and habits of something that moves.
typedef struct DoorstepMover {
    // The sphere that it stands on.
    struct DoorstepSphere foot;
    // Its other sphere, if `has_head`.
    struct DoorstepSphere head;
    // The highest step that it tries to climb.
    double step_up;
    // The deepest drop that it walks down.
    double step_down;
    // The share of its speed into a surface with which it bounces back, from 0 to 0.1.
    double elasticity;
    // Whether `head` is set.
    bool has_head;
    // It turns even when it is blocked.
    bool free_rotation;
    // It falls.
    bool gravity;
    // It stops at the edge of a drop.
    bool edge_slide;
    // It stops dead when it hits something in the air.
    bool inelastic;
    // It passes through characters, doors and other bodies.
    bool ethereal;
} DoorstepMover;

// A character, an item or a door.
typedef struct DoorstepEntity {
    // Where it stands, in its landblock's coordinates.
    struct DoorstepVec3 origin;
    // Its landblock in the high half, and its place in that landblock's list in the low one.
    uint32_t id;
    // The cell that it stands in.
    uint32_t cell;
    // What it is.
    DoorstepEntityKind kind;
    // It is a door that is open now.
    bool open;
    // It is an item that a player has picked up.
    bool taken;
    // What players and scripts call it.
    char name[DOORSTEP_NAME_BYTES];
} DoorstepEntity;

// A place in the world, as the game's `/loc` gives it.
typedef struct DoorstepPosition {
    // The cell, such as 0xA9B40147. Its high half is the landblock.
    uint32_t cell;
    // The feet, measured from the landblock's south-west corner, indoors too.
    struct DoorstepVec3 origin;
    // Degrees clockwise from north.
    double heading;
} DoorstepPosition;

// The ground under a body: the plane on which dot(normal, point) + d is 0.
typedef struct DoorstepContact {
    // Of unit length.
    struct DoorstepVec3 normal;
    // In the coordinates of the landblock of `cell`.
    double d;
    // The cell that the body was in when it found the plane.
    uint32_t cell;
    // The body can walk on it. This is false on steep ground, and on any ground at the start of a jump.
    bool walkable;
    // The body is not lifted clear of the plane, as in water and on top of cylinders and spheres.
    bool water;
} DoorstepContact;

// All that a body carries from one move to the next. With only `position` set, it hangs in the air there.
typedef struct DoorstepBody {
    // Where it is.
    struct DoorstepPosition position;
    // Its own velocity, from jumping and falling, in metres a second. Walking does not use it.
    struct DoorstepVec3 velocity;
    // What it stands on or slides down, if `has_contact`.
    struct DoorstepContact contact;
    // The level normal of the obstacle that it last pushed against, if `has_sliding_normal`.
    struct DoorstepVec3 sliding_normal;
    // Whether `contact` is set.
    bool has_contact;
    // Whether `sliding_normal` is set.
    bool has_sliding_normal;
    // How many moves in a row it has made no progress, from 0 to 2.
    uint8_t stall;
} DoorstepBody;

// Another body that is in the way of a move.
typedef struct DoorstepNeighbour {
    // Any number. The hit of a move that this body stops has it as its `id`.
    uint32_t id;
    // Where it is.
    struct DoorstepPosition position;
    // Its spheres.
    struct DoorstepMover mover;
} DoorstepNeighbour;

// A surface that something met.
typedef struct DoorstepHit {
    // Its normal.
    struct DoorstepVec3 normal;
    // What it belongs to. If that is nothing, all else is zero.
    DoorstepOwner owner;
    // See `DoorstepOwner`.
    uint32_t id;
    // See `DoorstepOwner`.
    uint32_t index;
    // The id of its polygon, or -1 if it has none.
    int32_t polygon;
} DoorstepHit;

// How a move went.
typedef struct DoorstepOutcome {
    // The normal of what last stopped or turned the body, if `collided`. It is straight up if there was none.
    struct DoorstepVec3 collision_normal;
    // The surface that it last ran into.
    struct DoorstepHit hit;
    // A valid position was found and the body is in it. A blocked step usually succeeds, where it started.
    bool ok;
    // Something stopped or turned the body.
    bool collided;
    // It met the fixed world while in the air.
    bool hit_environment;
} DoorstepOutcome;

// What came of one move of a batch.
typedef struct DoorstepMoveResult {
    // How it went, if it was made.
    struct DoorstepOutcome outcome;
    // Whether it was made.
    DoorstepStatus status;
} DoorstepMoveResult;

// A move as text.
typedef struct DoorstepCase {
    // One line of JSON, with no line ending.
    char json[DOORSTEP_CASE_BYTES];
} DoorstepCase;

// The first polygon on a ray.
typedef struct DoorstepWall {
    // The polygon. Its owner is `DOORSTEP_OWNER_NONE` if the ray met nothing.
    struct DoorstepHit hit;
    // Where the ray met it, in the ray's coordinates.
    struct DoorstepVec3 point;
    // How many metres from the ray's origin that is.
    double distance;
} DoorstepWall;

// The surface under a point.
typedef struct DoorstepFloor {
    // The surface, with its normal pointing up. Its owner is `DOORSTEP_OWNER_NONE` if there is none.
    struct DoorstepHit hit;
    // The point of it that is straight below, in the cell that is there.
    struct DoorstepPosition position;
    // It is gentle enough to walk on.
    bool walkable;
} DoorstepFloor;

// A player's size, habits and skills.
typedef struct DoorstepBodySpec {
    // Its spheres, step heights and habits, at scale 1.
    struct DoorstepMover mover;
    // Multiplies its size, its step heights and its speed on the ground. From 0.05 to 20.
    double scale;
    // What it carries, over what it can. Beyond 1 it runs and jumps less well, and from 2 on it cannot jump.
    double burden;
    // The share of its own velocity that it loses in a second on the ground.
    double friction;
    // Sets the rate at which it starts out running.
    uint16_t run_skill;
    // Sets how high it jumps.
    uint16_t jump_skill;
    // It starts and stops as the game's human does, by its animations. Otherwise it moves at a constant speed.
    bool animated;
} DoorstepBodySpec;

// One player's keys and mouse for one tick. An axis runs from -DOORSTEP_FULL to DOORSTEP_FULL.
typedef struct DoorstepInput {
    // Forward, or backward if negative.
    int16_t forward;
    // To the right, or to the left if negative.
    int16_t sidestep;
    // Turning right at the game's rate, or left if negative.
    int16_t turn;
    // An instant turn to the right, as from a mouse, in 1/65,536 of a full turn.
    int16_t look;
    // Run, not walk.
    bool run;
} DoorstepInput;

// Something that a player does once. One that cannot be done just then does nothing. Only the fields that its kind
// names are read.
typedef struct DoorstepEvent {
    // A place.
    struct DoorstepPosition position;
    // A number.
    double value;
    // One of the DOORSTEP_EVENT constants.
    uint32_t kind;
    // The player's number.
    uint32_t player;
    // An entity's id.
    uint32_t entity;
} DoorstepEvent;

// A player of a simulation.
typedef struct DoorstepPlayer {
    // Its body, which stays as it was while the player is not in the world.
    struct DoorstepBody body;
    // How many times 4 m/s it runs.
    double run_rate;
    // The entity that it has selected, if `has_selection`.
    uint32_t selection;
    // Whether `selection` is set.
    bool has_selection;
    // It is in the world.
    bool present;
} DoorstepPlayer;

// What identifies a state.
typedef struct DoorstepSummary {
    // The hash, which is the same on every machine. The `doorstep` command prints it as 16 hex digits.
    uint64_t hash;
    // How many steps have been taken.
    uint32_t tick;
    // How many players there are, with those who have left.
    uint32_t player_count;
} DoorstepSummary;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is loaded. A program works with any from its header's version on.
uint32_t doorstep_interface_version(void);

// The game's human.
struct DoorstepMover doorstep_mover_human(void);

// Lists the entities of a landblock, such as 0xA9B4. It writes at most `capacity` of them, and sets `count` to how
// many there are. Only world files have any.
DoorstepStatus doorstep_world_entities(const struct DoorstepWorld *world,
                                       uint16_t landblock,
                                       struct DoorstepEntity *entities,
                                       size_t capacity,
                                       size_t *count);

// Opens or closes a door, for the moves and queries of this world on every thread. A simulation has doors of its own.
DoorstepStatus doorstep_world_set_door(const struct DoorstepWorld *world, uint32_t door, bool open);

// Why the last call that failed on this thread did, or "" if none has. The text lasts until the next one fails.
const char *doorstep_last_error(void);

// Moves `body` toward `target`, which is in the coordinates of its landblock, as far as the world and `others` allow.
//
// This is the move of a tick, with every cure that the rules have. No time passes, so gravity and friction are the caller's business. Each of
// `others` is tested, so list only those that are near. Once the landblocks are loaded it allocates nothing.
DoorstepStatus doorstep_move(const struct DoorstepWorld *world,
                             const struct DoorstepMover *mover,
                             struct DoorstepBody *body,
                             struct DoorstepVec3 target,
                             const struct DoorstepNeighbour *others,
                             size_t other_count,
                             struct DoorstepOutcome *outcome);

// `doorstep_move` for `count` bodies of one kind, which do not block each other. Each array has `count` items.
//
// A move that fails leaves its body alone and does not stop the rest. The call returns the first failure.
DoorstepStatus doorstep_move_batch(const struct DoorstepWorld *world,
                                   const struct DoorstepMover *mover,
                                   struct DoorstepBody *bodies,
                                   const struct DoorstepVec3 *targets,
                                   size_t count,
                                   struct DoorstepMoveResult *results);

// Writes a move that is about to be made as a line for `doorstep resolve --explain`, which makes it with the human
// mover, doors as they start and no other bodies.
DoorstepStatus doorstep_move_describe(const struct DoorstepBody *body,
                                      struct DoorstepVec3 target,
                                      struct DoorstepCase *description);

// Reads a location as the game's `/loc` prints it, such as "0xA9B40147 [141.0 10.0 90.95] 1 0 0 0".
DoorstepStatus doorstep_position_parse(const char *location, struct DoorstepPosition *position);

// Opens the built-in village. `rules` is "mended", "original", or a version such as "1".
DoorstepStatus doorstep_world_open_village(const char *rules, struct DoorstepWorld **world);

// Opens a folder that holds client_cell_1.dat and client_portal.dat. The files stay open, and a landblock is read
// when it is first needed. `rules` is as for `doorstep_world_open_village`.
DoorstepStatus doorstep_world_open_dat(const char *folder, const char *rules, struct DoorstepWorld **world);

// Reads the `size` bytes of a world file, in any encoding that the `doorstep` command reads. `name` is what errors
// call it. If the file has a `base`, that is a folder of DAT files relative to the path `name`, or `game` for the one
// in ACDREAM_DAT_DIR. `rules` is as for `doorstep_world_open_village`.
DoorstepStatus doorstep_world_parse(const char *name,
                                    const void *bytes,
                                    size_t size,
                                    const char *rules,
                                    struct DoorstepWorld **world);

// Finds the first polygon that a ray meets, from either side, within `range` metres and at most 2,000. The ray starts
// in `cell`, and is in the coordinates of its landblock. `direction` need not be of unit length.
//
// Terrain, buildings, rooms, meshes and closed doors all count. Cylinders, spheres and bodies do not.
DoorstepStatus doorstep_cast_ray(const struct DoorstepWorld *world,
                                 uint32_t cell,
                                 struct DoorstepVec3 origin,
                                 struct DoorstepVec3 direction,
                                 double range,
                                 struct DoorstepWall *wall);

// Finds the first surface straight below `at`, within `range` metres. One up to 5 cm above it counts too. It sees what
// `doorstep_cast_ray` sees.
DoorstepStatus doorstep_find_floor(const struct DoorstepWorld *world,
                                   struct DoorstepPosition at,
                                   double range,
                                   struct DoorstepFloor *floor);

// Finds where the camera of a player ends up when it wants to be at `wanted`, in the coordinates of the player's
// landblock. As in the game, it is a sphere of radius 0.3 m, swept out from 1.5 m above the feet.
DoorstepStatus doorstep_place_camera(const struct DoorstepWorld *world,
                                     struct DoorstepPosition player,
                                     struct DoorstepVec3 wanted,
                                     struct DoorstepPosition *camera);

// The game's human, as a script has it by default: no run skill, a jump skill of 300, and a constant speed.
struct DoorstepBodySpec doorstep_body_spec_human(void);

// Makes a simulation at tick 0, with no players. In the game, players are not solid to each other.
DoorstepStatus doorstep_simulation_new(const struct DoorstepWorld *world,
                                       bool solid_players,
                                       struct DoorstepSimulation **simulation);

// Frees a simulation, and finishes its recording if it has one.
void doorstep_simulation_free(struct DoorstepSimulation *simulation);

// Adds a player at rest at `at`, or as near as there is room. Players are numbered from 0.
DoorstepStatus doorstep_simulation_spawn(struct DoorstepSimulation *simulation,
                                         const struct DoorstepBodySpec *spec,
                                         struct DoorstepPosition at,
                                         uint32_t *number);

// Adds a player with exactly this body, such as one that `doorstep_move` has been moving.
DoorstepStatus doorstep_simulation_add_body(struct DoorstepSimulation *simulation,
                                            const struct DoorstepBodySpec *spec,
                                            const struct DoorstepBody *body,
                                            uint32_t *number);

// Advances by one tick. `inputs` are in order of player, and players beyond them are idle. A player's events apply in
// order, before its input.
//
// With `DOORSTEP_STATUS_IO` the tick was taken, and the recording has ended there. With any other error it was not.
DoorstepStatus doorstep_simulation_step(struct DoorstepSimulation *simulation,
                                        const struct DoorstepInput *inputs,
                                        size_t input_count,
                                        const struct DoorstepEvent *events,
                                        size_t event_count);

// The player with this number, as it is now.
DoorstepStatus doorstep_simulation_player(struct DoorstepSimulation *simulation,
                                          uint32_t number,
                                          struct DoorstepPlayer *player);

// `doorstep_world_entities`, with doors and items as the players have left them.
DoorstepStatus doorstep_simulation_entities(struct DoorstepSimulation *simulation,
                                            uint16_t landblock,
                                            struct DoorstepEntity *entities,
                                            size_t capacity,
                                            size_t *count);

// Records every tick from now on in a new file, which the `doorstep` command replays and explains. The present state
// is its tick 0. A file that exists is never replaced, and a crash loses less than a second.
//
// It needs 1 to 256 players. Until it is finished none can be added, and no state can be restored.
DoorstepStatus doorstep_simulation_start_recording(struct DoorstepSimulation *simulation, const char *path);

// Ends the recording, and closes its file.
DoorstepStatus doorstep_simulation_finish_recording(struct DoorstepSimulation *simulation);

// The hash, tick and number of players of a simulation.
DoorstepStatus doorstep_simulation_summary(struct DoorstepSimulation *simulation, struct DoorstepSummary *summary);

// Makes a state to save into. It begins at tick 0, with no players.
DoorstepStatus doorstep_state_new(struct DoorstepState **state);

// Frees a state.
void doorstep_state_free(struct DoorstepState *state);

// The hash, tick and number of players of a saved state.
DoorstepStatus doorstep_state_summary(const struct DoorstepState *state, struct DoorstepSummary *summary);

// Copies the simulation's state into `state`. Saving into the same one again allocates nothing.
DoorstepStatus doorstep_simulation_save(struct DoorstepSimulation *simulation, struct DoorstepState *state);

// Puts a simulation in a state that it, or another of the same world, was saved in.
DoorstepStatus doorstep_simulation_restore(struct DoorstepSimulation *simulation, const struct DoorstepState *state);

// Frees a world. Its simulations go on working.
void doorstep_world_free(struct DoorstepWorld *world);

// Where a player begins when nobody says.
DoorstepStatus doorstep_world_start(const struct DoorstepWorld *world, struct DoorstepPosition *start);

// The spheres and step heights of a Setup of the DAT files. Every world has the human, 0x02000001.
DoorstepStatus doorstep_world_mover(const struct DoorstepWorld *world, uint32_t setup, struct DoorstepMover *mover);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DOORSTEP_H */
