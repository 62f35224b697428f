using System.Numerics;
using static Doorstep.Native;

namespace Doorstep;

/// <summary>The game's physics flags, so a server's own word can be cast to this. The last three are Doorstep's.</summary>
[Flags]
public enum PhysicsState : uint
{
    /// <summary>No flag.</summary>
    None = 0,
    /// <summary>The object is part of the fixed world, so it stops ethereal bodies too.</summary>
    Static = DOORSTEP_FLAG_STATIC,
    /// <summary>Bodies pass through the object, and the object passes through all that is not static.</summary>
    Ethereal = DOORSTEP_FLAG_ETHEREAL,
    /// <summary>The object is told of its touches, and of hitting the environment.</summary>
    Reports = DOORSTEP_FLAG_REPORTS,
    /// <summary>Others are not told that they touch the object. If it is ethereal too, they do not test it at all.</summary>
    IgnoresCollisions = DOORSTEP_FLAG_IGNORES_COLLISIONS,
    /// <summary>The object stops at the first thing that it hits, and then loses this and <see cref="AlignPath"/>.</summary>
    Missile = DOORSTEP_FLAG_MISSILE,
    /// <summary>The object points along its path.</summary>
    AlignPath = DOORSTEP_FLAG_ALIGN_PATH,
    /// <summary>The object falls.</summary>
    Gravity = DOORSTEP_FLAG_GRAVITY,
    /// <summary>The object stops dead when it hits something in the air.</summary>
    Inelastic = DOORSTEP_FLAG_INELASTIC,
    /// <summary>Touching the object is reported as hitting the environment.</summary>
    AsEnvironment = DOORSTEP_FLAG_AS_ENVIRONMENT,
    /// <summary>The object stops at the edge of a drop.</summary>
    EdgeSlide = DOORSTEP_FLAG_EDGE_SLIDE,
    /// <summary>The object slides down walkable slopes.</summary>
    Sledding = DOORSTEP_FLAG_SLEDDING,
    /// <summary>The object has no ticks.</summary>
    Frozen = DOORSTEP_FLAG_FROZEN,
    /// <summary>Two objects with <see cref="Player"/> block each other if both have this too.</summary>
    PlayerKiller = DOORSTEP_FLAG_PLAYER_KILLER,
    /// <summary>The object stands for a server's player, and passes through other players.</summary>
    Player = DOORSTEP_FLAG_PLAYER,
    /// <summary>Nothing stands on the object, and it keeps doors from turning solid.</summary>
    Creature = DOORSTEP_FLAG_CREATURE,
}

/// <summary>How strictly a position is meant.</summary>
public enum Placement
{
    /// <summary>There, or as near as there is room, and on the ground if that is within a step.</summary>
    Sliding = (int)DOORSTEP_PLACE_SLIDING,
    /// <summary>The same, but there must be room within 5 cm, in the same cell.</summary>
    WithoutSliding = (int)DOORSTEP_PLACE_WITHOUT_SLIDING,
    /// <summary>Exactly there, as for a client's report or a corpse. It touches nothing, and ends no order.</summary>
    Forced = (int)DOORSTEP_PLACE_FORCED,
}

/// <summary>What others run into. It also gives the spheres that an object moves as.</summary>
public readonly record struct Shape
{
    internal readonly DoorstepShape Raw;

    internal Shape(DoorstepShape raw) => Raw = raw;

    /// <summary>The game's human, which every world has.</summary>
    public static Shape Human => Setup(0x02000001);

    /// <summary>The trees, cylinders or spheres of a Setup of the DAT files.</summary>
    public static Shape Setup(uint id) => new(new DoorstepShape { kind = DOORSTEP_SHAPE_SETUP, id = id });

    /// <summary>One sphere around the object's origin, as a missile is.</summary>
    public static Shape Ball(double radius) => new(new DoorstepShape { kind = DOORSTEP_SHAPE_BALL, size = { x = radius } });

    /// <summary>A box, with the object's origin in the middle of its base.</summary>
    public static Shape Box(Vector3 size) => new(new DoorstepShape { kind = DOORSTEP_SHAPE_BOX, size = size });

    /// <summary>An upright cylinder that stands on the object's origin.</summary>
    public static Shape Cylinder(double radius, double height)
    {
        return new(new DoorstepShape { kind = DOORSTEP_SHAPE_CYLINDER, size = { x = radius, z = height } });
    }
}

/// <summary>An object that is to be added.</summary>
public readonly record struct ObjectSpec
{
    internal readonly DoorstepObjectSpec Raw;

    internal ObjectSpec(DoorstepObjectSpec raw) => Raw = raw;

    /// <summary>An object of scale 1 at rest. Its id is any below 0xFF000000, such as a server's guid.</summary>
    public ObjectSpec(uint id, Shape shape, Position position, PhysicsState flags = PhysicsState.None)
        : this(doorstep_object_spec_default())
    {
        (Id, Shape, Position, Flags) = (id, shape, position, flags);
    }

    /// <summary>Its id.</summary>
    public uint Id { get => Raw.id; init => Raw.id = value; }

    /// <summary>Its shape.</summary>
    public Shape Shape { get => new(Raw.shape); init => Raw.shape = value.Raw; }

    /// <summary>Where it is to be.</summary>
    public Position Position { get => new(Raw.position); init => Raw.position = value.Raw; }

    /// <summary>Its flags.</summary>
    public PhysicsState Flags { get => (PhysicsState)Raw.flags; init => Raw.flags = (uint)value; }

    /// <summary>Its whole rotation, in place of the position's heading.</summary>
    public Quaternion? Rotation
    {
        get => Raw.rotation == default(DoorstepQuaternion) ? null : Raw.rotation.Rounded;
        init => Raw.rotation = value;
    }

    /// <summary>In metres a second.</summary>
    public Vector3 Velocity { get => Raw.velocity; init => Raw.velocity = value; }

    /// <summary>In radians a second, about this axis of the world.</summary>
    public Vector3 Spin { get => Raw.spin; init => Raw.spin = value; }

    /// <summary>Multiplies its size and its speed on the ground. From 0.05 to 20.</summary>
    public double Scale { get => Raw.scale; init => Raw.scale = value; }

    /// <summary>How many times 4 m/s it runs, from 0 to 12.5.</summary>
    public double RunRate { get => Raw.run_rate; init => Raw.run_rate = value; }

    /// <summary>The share of its own velocity that it loses in a second on the ground.</summary>
    public double Friction { get => Raw.friction; init => Raw.friction = value; }

    /// <summary>The share of its speed into a surface with which it bounces back, from 0 to 0.1.</summary>
    public double Elasticity { get => Raw.elasticity; init => Raw.elasticity = value; }

    /// <summary>What a missile is aimed at. It passes through all other creatures.</summary>
    public uint? Target
    {
        get => Raw.has_target ? Raw.target : null;
        init => (Raw.has_target, Raw.target) = (value.HasValue, value.GetValueOrDefault());
    }

    /// <summary>It starts and stops by its animations. Otherwise it moves at a constant speed.</summary>
    public bool Animated { get => Raw.animated; init => Raw.animated = value; }

    /// <summary>The id of the MotionTable of an animated object, or 0 for that of its Setup.</summary>
    public uint MotionTable { get => Raw.motion_table; init => Raw.motion_table = value; }

    /// <summary>It is a closed door, which <see cref="Simulation.SetDoor"/> opens.</summary>
    public bool Door { get => Raw.door; init => Raw.door = value; }
}

/// <summary>An object of a <see cref="Simulation"/>, as it was when it was asked for.</summary>
public readonly record struct ObjectState
{
    internal readonly DoorstepObject Raw;

    internal ObjectState(DoorstepObject raw) => Raw = raw;

    /// <summary>Its id.</summary>
    public uint Id => Raw.id;

    /// <summary>Where it is, and how it is moving.</summary>
    public Body Body => new(Raw.body);

    /// <summary>Its whole rotation.</summary>
    public Quaternion Rotation => Raw.rotation.Rounded;

    /// <summary>Its flags.</summary>
    public PhysicsState Flags => (PhysicsState)Raw.flags;

    /// <summary>In radians a second.</summary>
    public Vector3 Spin => Raw.spin;

    /// <summary>Its scale.</summary>
    public double Scale => Raw.scale;

    /// <summary>How many times 4 m/s it runs.</summary>
    public double RunRate => Raw.run_rate;

    /// <summary>The radius of its Setup or its shape, at its scale.</summary>
    public double Radius => Raw.radius;

    /// <summary>The height of the same.</summary>
    public double Height => Raw.height;

    /// <summary>It has an order.</summary>
    public bool HasOrder => Raw.has_order;

    /// <summary>The forward key that its order holds: 1, -1 for backward, or 0.</summary>
    public int Forward => Raw.forward;

    /// <summary>The turn key that its order holds: 1 for right, -1 for left, or 0.</summary>
    public int Turn => Raw.turn;

    /// <summary>Its order has it run, and not walk.</summary>
    public bool Runs => Raw.runs;

    /// <summary>For how many ticks in a row it has made too little progress with its order.</summary>
    public long Failures => Raw.failures;

    /// <summary>It sticks to another object.</summary>
    public bool Sticks => Raw.sticks;

    /// <summary>It has a turn in each tick. An object at rest costs nothing.</summary>
    public bool IsActive => Raw.active;

    /// <summary>It is a door that is open.</summary>
    public bool IsOpen => Raw.open;

    /// <summary>It was to turn solid with a creature inside it, and is passable until it is clear.</summary>
    public bool IsClosing => Raw.closing;
}

/// <summary>Where a moving object is.</summary>
public readonly record struct Motion
{
    internal readonly DoorstepMotion Raw;

    internal Motion(DoorstepMotion raw) => Raw = raw;

    /// <summary>Its id.</summary>
    public uint Id => Raw.id;

    /// <summary>Its position.</summary>
    public Position Position => new(Raw.position);

    /// <summary>Its own velocity, in metres a second. Walking does not use it.</summary>
    public Vector3 Velocity => Raw.velocity;

    /// <summary>It stands on walkable ground.</summary>
    public bool IsGrounded => Raw.grounded;
}
