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
#define DOORSTEP_INTERFACE_VERSION 2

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

// Player 0 of a simulation, as an object. Player n has this id plus n. Any lower number can be the id of an object.
#define DOORSTEP_FIRST_PLAYER_ID 4278190080

// The trees, cylinders or spheres of the Setup `id`.
#define DOORSTEP_SHAPE_SETUP 1

// One sphere of radius `size.x` around the object's origin, as a missile is.
#define DOORSTEP_SHAPE_BALL 2

// A box of `size`, with the object's origin in the middle of its base.
#define DOORSTEP_SHAPE_BOX 3

// An upright cylinder of radius `size.x` and height `size.z`.
#define DOORSTEP_SHAPE_CYLINDER 4

// There, or as near as there is room, and on the ground if that is within a step. Spawns and teleports are so.
#define DOORSTEP_PLACE_SLIDING 0

// The same, but it fails unless there is room within 5 cm, in the same cell.
#define DOORSTEP_PLACE_WITHOUT_SLIDING 1

// Exactly there, whatever is in the way, as for a client's report or a corpse. It touches nothing, and ends no order.
#define DOORSTEP_PLACE_FORCED 2

// The object is part of the fixed world, so it stops ethereal bodies too. These flags are the game's `PhysicsState`.
#define DOORSTEP_FLAG_STATIC 1

// Bodies pass through the object, and the object passes through all that is not static.
#define DOORSTEP_FLAG_ETHEREAL 4

// The object is told of its touches, and of hitting the environment.
#define DOORSTEP_FLAG_REPORTS 8

// Others are not told that they touch the object. If it is ethereal too, they do not test it at all.
#define DOORSTEP_FLAG_IGNORES_COLLISIONS 16

// The object stops at the first thing that it hits, and then loses this flag and `DOORSTEP_FLAG_ALIGN_PATH`.
#define DOORSTEP_FLAG_MISSILE 64

// The object points along its path.
#define DOORSTEP_FLAG_ALIGN_PATH 256

// The object falls.
#define DOORSTEP_FLAG_GRAVITY 1024

// The object stops dead when it hits something in the air.
#define DOORSTEP_FLAG_INELASTIC 131072

// Touching the object is reported as hitting the environment.
#define DOORSTEP_FLAG_AS_ENVIRONMENT 2097152

// The object stops at the edge of a drop.
#define DOORSTEP_FLAG_EDGE_SLIDE 4194304

// The object slides down walkable slopes.
#define DOORSTEP_FLAG_SLEDDING 8388608

// The object has no ticks.
#define DOORSTEP_FLAG_FROZEN 16777216

// Two objects with `DOORSTEP_FLAG_PLAYER` block each other if both have this too. The game has no such bit.
#define DOORSTEP_FLAG_PLAYER_KILLER 536870912

// The object stands for a server's player, and passes through other players. The game has no such bit.
#define DOORSTEP_FLAG_PLAYER 1073741824

// Nothing stands on the object, and it keeps doors from turning solid. The game has no such bit.
#define DOORSTEP_FLAG_CREATURE 2147483648

// Turn on the spot to `position.heading`.
#define DOORSTEP_GOAL_TURN_TO_HEADING 1

// Turn on the spot to face `object`.
#define DOORSTEP_GOAL_TURN_TO_OBJECT 2

// Turn to `position` and go there.
#define DOORSTEP_GOAL_MOVE_TO_POSITION 3

// Turn to `object` and go to it, following it if it moves.
#define DOORSTEP_GOAL_MOVE_TO_OBJECT 4

// Of the reports that nobody reads, the oldest are dropped beyond this many.
#define DOORSTEP_MAX_UNREAD_REPORTS 1048576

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
    // A pointer is null, a value is a NaN or outside its limits, or an id is taken or names the wrong kind of object.
    DOORSTEP_STATUS_INVALID_ARGUMENT = 1,
    // The world has no such cell, object or shape, or no start.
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
    // Anything else, such as a character or an added object.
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
    // The character, door or added object `id`.
    DOORSTEP_OWNER_ENTITY = 5,
    // The other body `id`. In a simulation that is a player's number, and its object id is DOORSTEP_FIRST_PLAYER_ID more.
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

// The kinds of report. Only an object with `DOORSTEP_FLAG_REPORTS` has the first three.
enum DoorstepReportKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The object began to touch `other`. `velocity` is that of the one that moved, less the other's.
    DOORSTEP_REPORT_KIND_TOUCHED = 0,
    // The object no longer touches `other`.
    DOORSTEP_REPORT_KIND_TOUCH_ENDED = 1,
    // The object landed, or met the fixed world while in the air, with `velocity`.
    DOORSTEP_REPORT_KIND_HIT_ENVIRONMENT = 2,
    // The object jumped, or walked or slid off its ground.
    DOORSTEP_REPORT_KIND_LEFT_GROUND = 3,
    // The object came to stand on walkable ground, with `velocity`.
    DOORSTEP_REPORT_KIND_LANDED = 4,
    // A move took the object from `old_cell` to `cell`.
    DOORSTEP_REPORT_KIND_CHANGED_CELL = 5,
    // The object's order ended, with `result`.
    DOORSTEP_REPORT_KIND_ORDER_ENDED = 6,
    // The object has stopped, and has no more ticks until a command moves it.
    DOORSTEP_REPORT_KIND_CAME_TO_REST = 7,
    // A player used `other`.
    DOORSTEP_REPORT_KIND_USED = 8,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum DoorstepReportKind DoorstepReportKind;
#else
typedef uint32_t DoorstepReportKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why an order ended.
enum DoorstepOrderResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // All of it was carried out.
    DOORSTEP_ORDER_RESULT_DONE = 0,
    // The creature went further than the give-up distance.
    DOORSTEP_ORDER_RESULT_GAVE_UP = 1,
    // The object that the order is about teleported or left the world.
    DOORSTEP_ORDER_RESULT_LOST_GOAL = 2,
    // The creature itself teleported or left the world, or it is a player who pressed a key.
    DOORSTEP_ORDER_RESULT_CANCELLED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum DoorstepOrderResult DoorstepOrderResult;
#else
typedef uint32_t DoorstepOrderResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Players and objects in a world, which move a tick at a time. It has its own doors, which begin as the world's files have them.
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

// A place in the world, as the game's `/loc` gives it.
typedef struct DoorstepPosition {
    // The cell, such as 0xA9B40147. Its high half is the landblock.
    uint32_t cell;
    // The feet, measured from the landblock's south-west corner, indoors too.
    struct DoorstepVec3 origin;
    // Degrees clockwise from north.
    double heading;
} DoorstepPosition;

// The terrain over or under a point.
typedef struct DoorstepTerrain {
    // The point of the terrain, in its outdoor cell.
    struct DoorstepPosition position;
    // The normal of the terrain there.
    struct DoorstepVec3 normal;
    // How far a body sinks into the terrain there, in metres. It is zero where there is no water.
    double water_depth;
    // There is terrain there. Otherwise all else is zero.
    bool found;
    // It is gentle enough to walk on.
    bool walkable;
    // The whole landblock is under water, so that only missiles can enter it.
    bool open_sea;
} DoorstepTerrain;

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
    char name[128];
} DoorstepEntity;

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
    char json[640];
} DoorstepCase;

// What others run into.
typedef struct DoorstepShape {
    // In metres, from 0.02 to 100. Only the parts that the kind names are read.
    struct DoorstepVec3 size;
    // One of the DOORSTEP_SHAPE constants.
    uint32_t kind;
    // The id of a Setup. Every world has the human, 0x02000001.
    uint32_t id;
} DoorstepShape;

// A rotation, as the game stores it.
typedef struct DoorstepQuaternion {
    // The cosine of half the angle.
    double w;
    // The axis times the sine of half the angle: its part to the east.
    double x;
    // Its part to the north.
    double y;
    // Its part upward.
    double z;
} DoorstepQuaternion;

// An object that is to be added.
typedef struct DoorstepObjectSpec {
    // Its shape, which also gives the spheres that it moves as.
    struct DoorstepShape shape;
    // Where it is to be.
    struct DoorstepPosition position;
    // Its whole rotation, in place of the position's heading. All zeros stand for none.
    struct DoorstepQuaternion rotation;
    // In metres a second.
    struct DoorstepVec3 velocity;
    // In radians a second, about this axis of the world.
    struct DoorstepVec3 spin;
    // Multiplies its size and its speed on the ground. From 0.05 to 20.
    double scale;
    // How many times 4 m/s it runs, from 0 to 12.5.
    double run_rate;
    // The share of its own velocity that it loses in a second on the ground.
    double friction;
    // The share of its speed into a surface with which it bounces back, from 0 to 0.1.
    double elasticity;
    // Any number below `DOORSTEP_FIRST_PLAYER_ID`, such as a server's guid.
    uint32_t id;
    // The DOORSTEP_FLAG constants.
    uint32_t flags;
    // What a missile is aimed at, if `has_target`.
    uint32_t target;
    // The id of the MotionTable of an `animated` object, or 0 for that of its Setup.
    uint32_t motion_table;
    // Whether `target` is set.
    bool has_target;
    // It starts and stops by its animations. Otherwise it moves at a constant speed.
    bool animated;
    // It is a closed door, which `doorstep_object_set_door` opens.
    bool door;
} DoorstepObjectSpec;

// An object of a simulation.
typedef struct DoorstepObject {
    // Where it is, and how it is moving.
    struct DoorstepBody body;
    // Its whole rotation.
    struct DoorstepQuaternion rotation;
    // In radians a second.
    struct DoorstepVec3 spin;
    // Its scale.
    double scale;
    // How many times 4 m/s it runs.
    double run_rate;
    // The radius of its Setup or its shape, at its scale.
    double radius;
    // The height of the same.
    double height;
    // Its id.
    uint32_t id;
    // The DOORSTEP_FLAG constants.
    uint32_t flags;
    // For how many ticks in a row it has made too little progress with its order.
    uint32_t failures;
    // The forward key that its order holds: 1, -1 for backward, or 0.
    int8_t forward;
    // The turn key that its order holds: 1 for right, -1 for left, or 0.
    int8_t turn;
    // Its order has it run, and not walk.
    bool runs;
    // It has an order.
    bool has_order;
    // It sticks to another object.
    bool sticks;
    // It has a turn in each tick. An object at rest costs nothing.
    bool active;
    // It is a door that is open.
    bool open;
    // It was to turn solid with a creature inside it, and is passable until it is clear.
    bool closing;
} DoorstepObject;

// Where a moving object is.
typedef struct DoorstepMotion {
    // Its position.
    struct DoorstepPosition position;
    // Its own velocity, in metres a second. Walking does not use it.
    struct DoorstepVec3 velocity;
    // Its id.
    uint32_t id;
    // It stands on walkable ground.
    bool grounded;
} DoorstepMotion;

// Tells a creature where to turn or go. It finds no path, and pushes on if it is blocked. Distances are in metres.
typedef struct DoorstepOrder {
    // A place or a heading, if the goal names one.
    struct DoorstepPosition position;
    // The creature has arrived when it is this near.
    double stop_distance;
    // With `away`, the creature retreats until it is this far off.
    double least_distance;
    // With `gives_up`, the order fails when the creature is further than this from where the order was given.
    double give_up_distance;
    // Multiplies the speed of walking, running and turning. It is above 0, and at most 10.
    double speed;
    // A creature that may both walk and run runs if it has further than this to go.
    double run_threshold;
    // With `has_final_heading`, where to face on arrival. In a move to an object it is counted from the first bearing.
    double final_heading;
    // One of the DOORSTEP_GOAL constants.
    uint32_t goal;
    // An object's id, if the goal names one.
    uint32_t object;
    // Whether `give_up_distance` is set.
    bool gives_up;
    // Whether `final_heading` is set.
    bool has_final_heading;
    // The creature may walk.
    bool may_walk;
    // The creature may run.
    bool may_run;
    // The creature runs, however near the goal is.
    bool charge;
    // With `away`, the creature approaches a goal that is too far and backs off from one that is too near.
    bool towards;
    // Without `towards`, the creature turns its back on the goal and flees.
    bool away;
    // Distances are between the bodies' cylinders, and not between their origins.
    bool use_sizes;
    // On reaching or facing an object, the creature sticks to it for a second.
    bool sticky;
} DoorstepOrder;

// Something that happened to an object. The fields that its kind does not name are zero.
typedef struct DoorstepReport {
    // Before any bounce, in metres a second.
    struct DoorstepVec3 velocity;
    // What happened.
    DoorstepReportKind kind;
    // The id of the object that is told.
    uint32_t object;
    // The id of another object.
    uint32_t other;
    // The cell that the object was in.
    uint32_t old_cell;
    // The cell that the object is in.
    uint32_t cell;
    // Why its order ended.
    DoorstepOrderResult result;
    // In a touch, it was `other` that moved.
    bool other_moved;
    // In a touch, the object that was run into is ethereal.
    bool ethereal;
    // In a touch, the object that moved was a missile.
    bool missile;
    // In a touch or a hit on the environment, the object was on the ground before the move.
    bool in_contact;
    // In a touch, so was `other`.
    bool other_in_contact;
} DoorstepReport;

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

// A move to try out.
typedef struct DoorstepSweep {
    // The spheres that are swept.
    struct DoorstepMover mover;
    // Where the sweep begins.
    struct DoorstepPosition from;
    // Where it is to end, at most 2,000 m away. Of the cell, only the landblock is used.
    struct DoorstepPosition to;
    // With `DOORSTEP_FLAG_MISSILE` the sweep ends at the first thing that it hits. Without, it slides as a body does.
    uint32_t flags;
    // An object that the sweep passes through, if `has_source`.
    uint32_t source;
    // What a missile is aimed at, if `has_target`. It then passes through all other creatures.
    uint32_t target;
    // Whether `source` is set.
    bool has_source;
    // Whether `target` is set.
    bool has_target;
} DoorstepSweep;

// How a sweep went.
typedef struct DoorstepSwept {
    // Where it ended. A missile stops up to one radius short of what it hits.
    struct DoorstepPosition end;
    // The normal of what last stopped or turned it, or zero.
    struct DoorstepVec3 collision_normal;
    // The surface that it last ran into. Walkable terrain is none.
    struct DoorstepHit hit;
    // How many objects it touched, up to 16.
    size_t touched_count;
    // Nothing stopped it or turned it aside.
    bool clear;
} DoorstepSwept;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is loaded. A program works with any from its header's version on.
uint32_t doorstep_interface_version(void);

// The game's human.
struct DoorstepMover doorstep_mover_human(void);

// Lists the indoor cells that can be seen from an indoor cell. It writes at most `capacity` of them, and sets `count` to
// how many there are and `seen_outside` to whether the cell can be seen from outdoors. An outdoor cell lists none.
DoorstepStatus doorstep_world_visible_cells(const struct DoorstepWorld *world,
                                            uint32_t cell,
                                            uint32_t *cells,
                                            size_t capacity,
                                            size_t *count,
                                            bool *seen_outside);

// Finds the terrain over or under `at`.
DoorstepStatus doorstep_world_terrain(const struct DoorstepWorld *world,
                                      struct DoorstepPosition at,
                                      struct DoorstepTerrain *terrain);

// Gives `at` the id of the cell that holds its point, by the game's search from the cell that it names. It fails with
// `DOORSTEP_STATUS_NOT_FOUND` if that finds none.
DoorstepStatus doorstep_world_locate(const struct DoorstepWorld *world,
                                     struct DoorstepPosition at,
                                     struct DoorstepPosition *located);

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

// An object with the human's shape, the game's usual scale, run rate, friction and elasticity, and all else zero.
struct DoorstepObjectSpec doorstep_object_spec_default(void);

// Adds an object, and sets `placed` to where it is. `name` is what recordings and scripts call it, and may be "".
// `placement` is one of the DOORSTEP_PLACE constants. An id that is in use is an invalid argument.
DoorstepStatus doorstep_object_add(struct DoorstepSimulation *simulation,
                                   const struct DoorstepObjectSpec *spec,
                                   const char *name,
                                   uint32_t placement,
                                   struct DoorstepPosition *placed);

// Takes an object out of the world. Its touches end, and so do the orders of those who follow it.
DoorstepStatus doorstep_object_remove(struct DoorstepSimulation *simulation, uint32_t id);

// Puts an object somewhere else, and sets `placed` to where it is. It keeps its velocity. `rotation` and `placement` are
// as for `doorstep_object_add`. Unless it is forced, this ends the object's order and those of its followers.
DoorstepStatus doorstep_object_place(struct DoorstepSimulation *simulation,
                                     uint32_t id,
                                     struct DoorstepPosition position,
                                     struct DoorstepQuaternion rotation,
                                     uint32_t placement,
                                     struct DoorstepPosition *placed);

// Moves an object toward a point, as far as the world and the other objects allow, and reports what it touches. No time
// passes. The point is measured from the corner of the object's landblock, and each landblock is 192 m wide.
DoorstepStatus doorstep_object_move(struct DoorstepSimulation *simulation,
                                    uint32_t id,
                                    struct DoorstepVec3 target,
                                    struct DoorstepOutcome *outcome);

// Gives an object a velocity, in metres a second.
DoorstepStatus doorstep_object_set_velocity(struct DoorstepSimulation *simulation,
                                            uint32_t id,
                                            struct DoorstepVec3 velocity);

// Gives an object a spin, in radians a second about an axis of the world. It ends when the object lands.
DoorstepStatus doorstep_object_set_spin(struct DoorstepSimulation *simulation, uint32_t id, struct DoorstepVec3 spin);

// Aims a missile at `target`, or without `has_target` at nothing.
DoorstepStatus doorstep_object_set_target(struct DoorstepSimulation *simulation,
                                          uint32_t id,
                                          bool has_target,
                                          uint32_t target);

// Replaces an object's flags. One that turns solid with a creature inside it stays passable until it is clear.
// A word with none of the flags CREATURE, PLAYER and PLAYER_KILLER, such as the game's own, leaves those as they are.
DoorstepStatus doorstep_object_set_flags(struct DoorstepSimulation *simulation, uint32_t id, uint32_t flags);

// Replaces an object's scale.
DoorstepStatus doorstep_object_set_scale(struct DoorstepSimulation *simulation, uint32_t id, double scale);

// Sets how many times 4 m/s an object runs, from 0 to 12.5.
DoorstepStatus doorstep_object_set_run_rate(struct DoorstepSimulation *simulation, uint32_t id, double run_rate);

// Opens or closes a door. One that closes on a creature stays passable until it is clear.
DoorstepStatus doorstep_object_set_door(struct DoorstepSimulation *simulation, uint32_t id, bool open);

// The object with this id, as it is now.
DoorstepStatus doorstep_object_get(struct DoorstepSimulation *simulation, uint32_t id, struct DoorstepObject *object);

// Lists the cells that an object is in or reaches into, in ascending order. It writes at most `capacity` of them, and
// sets `count` to how many there are.
DoorstepStatus doorstep_object_cells(struct DoorstepSimulation *simulation,
                                     uint32_t id,
                                     uint32_t *cells,
                                     size_t capacity,
                                     size_t *count);

// Lists the objects that are in flight or steered, as `doorstep_object_cells` lists cells. Players are not among them.
DoorstepStatus doorstep_simulation_moving(struct DoorstepSimulation *simulation,
                                          struct DoorstepMotion *motions,
                                          size_t capacity,
                                          size_t *count);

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

// An order with the game's defaults and no goal: it stops at 0.6 m, runs if it has over 15 m to go, and never gives up.
struct DoorstepOrder doorstep_order_default(void);

// Gives an object an order, in place of its last one and of any sticking. A report tells when it ends.
DoorstepStatus doorstep_object_steer(struct DoorstepSimulation *simulation,
                                     uint32_t id,
                                     const struct DoorstepOrder *order);

// Ends an object's order and its sticking, with no report.
DoorstepStatus doorstep_object_stop(struct DoorstepSimulation *simulation, uint32_t id);

// Makes an object face `other` from 0.3 m away for a second, as a server does with every melee swing.
DoorstepStatus doorstep_object_stick(struct DoorstepSimulation *simulation, uint32_t id, uint32_t other);

// Moves the oldest unread reports of steps and commands into `reports`, at most `capacity` of them, and sets `count` to
// how many it wrote. Call it after each step until that is 0: the next step drops those that are left.
DoorstepStatus doorstep_simulation_read_reports(struct DoorstepSimulation *simulation,
                                                struct DoorstepReport *reports,
                                                size_t capacity,
                                                size_t *count);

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

// Records every tick and command from now on in a new file, which the `doorstep` command replays and explains. The present state
// is its tick 0. A file that exists is never replaced, and a crash loses less than a second.
//
// Until it is finished no player can be added, and no state can be restored. Objects come and go as ever.
DoorstepStatus doorstep_simulation_start_recording(struct DoorstepSimulation *simulation,
                                                   const char *path);

// Ends the recording with the last step, and closes its file.
DoorstepStatus doorstep_simulation_finish_recording(struct DoorstepSimulation *simulation);

// The hash, tick and number of players of a simulation.
DoorstepStatus doorstep_simulation_summary(struct DoorstepSimulation *simulation, struct DoorstepSummary *summary);

// The same as the recording has them, which counts its ticks from where it began. Right after a step, this is the hash
// that a replay comes to.
DoorstepStatus doorstep_simulation_recorded_summary(struct DoorstepSimulation *simulation,
                                                    struct DoorstepSummary *summary);

// Makes a state to save into. It begins at tick 0, with no players.
DoorstepStatus doorstep_state_new(struct DoorstepState **state);

// Frees a state.
void doorstep_state_free(struct DoorstepState *state);

// The hash, tick and number of players of a saved state.
DoorstepStatus doorstep_state_summary(const struct DoorstepState *state, struct DoorstepSummary *summary);

// Copies the simulation's state into `state`. Saving into the same one again allocates nothing.
DoorstepStatus doorstep_simulation_save(struct DoorstepSimulation *simulation, struct DoorstepState *state);

// Puts a simulation in a state that it, or another of the same world, was saved in. Unread reports are dropped.
DoorstepStatus doorstep_simulation_restore(struct DoorstepSimulation *simulation, const struct DoorstepState *state);

// Tries a move out among the objects, and changes nothing. It writes the ids of the objects touched to `touched`, in
// order, and at most `capacity` of them.
DoorstepStatus doorstep_simulation_sweep(struct DoorstepSimulation *simulation,
                                         const struct DoorstepSweep *sweep,
                                         uint32_t *touched,
                                         size_t capacity,
                                         struct DoorstepSwept *swept);

// Finds whether a sphere of radius 5 cm gets from the top of `viewer` to `target`, at most 2,000 m away. Other creatures
// and ethereal objects hide nothing.
DoorstepStatus doorstep_object_can_see(struct DoorstepSimulation *simulation,
                                       uint32_t viewer,
                                       uint32_t target,
                                       bool *visible);

// Frees a world. Its simulations go on working.
void doorstep_world_free(struct DoorstepWorld *world);

// Where a player begins when nobody says.
DoorstepStatus doorstep_world_start(const struct DoorstepWorld *world, struct DoorstepPosition *start);

// The spheres and step heights of a Setup of the DAT files. Every world has the human, 0x02000001.
DoorstepStatus doorstep_world_mover(const struct DoorstepWorld *world, uint32_t setup, struct DoorstepMover *mover);

// The radius and the height of a Setup, in metres, by which the game measures distances between objects.
DoorstepStatus doorstep_world_setup_size(const struct DoorstepWorld *world,
                                         uint32_t setup,
                                         double *radius,
                                         double *height);

// Sets how many bytes of landblocks the world keeps for its queries and its simulations. Beyond that the least used
// are dropped, and read again when they are needed. The default is 1 GiB. A simulation also holds on to the landblocks
// around its moving bodies, whatever the budget.
DoorstepStatus doorstep_world_set_memory_budget(const struct DoorstepWorld *world, uint64_t bytes);

// An estimate of how many bytes of landblocks the world keeps just now.
DoorstepStatus doorstep_world_memory_used(const struct DoorstepWorld *world, uint64_t *bytes);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DOORSTEP_H */
