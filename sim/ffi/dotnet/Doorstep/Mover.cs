using System.Numerics;

namespace Doorstep;

/// <summary>A sphere of a <see cref="Mover"/>.</summary>
public readonly record struct Sphere
{
    internal readonly DoorstepSphere Raw;

    internal Sphere(DoorstepSphere raw) => Raw = raw;

    /// <summary>A sphere from its parts.</summary>
    public Sphere(Vector3 centre, double radius) => (Centre, Radius) = (centre, radius);

    /// <summary>Measured from the feet, with +Y forward.</summary>
    public Vector3 Centre { get => Raw.centre; init => Raw.centre = value; }

    /// <summary>From 0.02 to 12 m.</summary>
    public double Radius { get => Raw.radius; init => Raw.radius = value; }
}

/// <summary>The size and habits of something that moves. Start from <see cref="Human"/>, and change it by <c>with</c>.</summary>
public readonly record struct Mover
{
    internal readonly DoorstepMover Raw;

    internal Mover(DoorstepMover raw) => Raw = raw;

    /// <summary>The game's human.</summary>
    public static readonly Mover Human = new(Native.doorstep_mover_human());

    /// <summary>The sphere that it stands on.</summary>
    public Sphere Foot { get => new(Raw.foot); init => Raw.foot = value.Raw; }

    /// <summary>The highest step that it tries to climb.</summary>
    public double StepUp { get => Raw.step_up; init => Raw.step_up = value; }

    /// <summary>The deepest drop that it walks down.</summary>
    public double StepDown { get => Raw.step_down; init => Raw.step_down = value; }

    /// <summary>The share of its speed into a surface with which it bounces back, from 0 to 0.1.</summary>
    public double Elasticity { get => Raw.elasticity; init => Raw.elasticity = value; }

    /// <summary>It turns even when it is blocked.</summary>
    public bool FreeRotation { get => Raw.free_rotation; init => Raw.free_rotation = value; }

    /// <summary>It falls.</summary>
    public bool Gravity { get => Raw.gravity; init => Raw.gravity = value; }

    /// <summary>It stops at the edge of a drop.</summary>
    public bool EdgeSlide { get => Raw.edge_slide; init => Raw.edge_slide = value; }

    /// <summary>It stops dead when it hits something in the air.</summary>
    public bool Inelastic { get => Raw.inelastic; init => Raw.inelastic = value; }

    /// <summary>It passes through characters, doors and other bodies.</summary>
    public bool Ethereal { get => Raw.ethereal; init => Raw.ethereal = value; }

    /// <summary>Its other sphere.</summary>
    public Sphere? Head
    {
        get => Raw.has_head ? new(Raw.head) : null;
        init => (Raw.has_head, Raw.head) = (value.HasValue, value.GetValueOrDefault().Raw);
    }
}

/// <summary>Another body that is in the way of a move.</summary>
public readonly record struct Neighbour
{
    internal readonly DoorstepNeighbour Raw;

    internal Neighbour(DoorstepNeighbour raw) => Raw = raw;

    /// <summary>A neighbour from its parts.</summary>
    public Neighbour(uint Id, Position Position, Mover Mover) => (this.Id, this.Position, this.Mover) = (Id, Position, Mover);

    /// <summary>Any number. The hit of a move that this body stops has it as its <see cref="Hit.Id"/>.</summary>
    public uint Id { get => Raw.id; init => Raw.id = value; }

    /// <summary>Where it is.</summary>
    public Position Position { get => new(Raw.position); init => Raw.position = value.Raw; }

    /// <summary>Its spheres.</summary>
    public Mover Mover { get => new(Raw.mover); init => Raw.mover = value.Raw; }

    /// <summary>Its parts.</summary>
    public void Deconstruct(out uint id, out Position position, out Mover mover) => (id, position, mover) = (Id, Position, Mover);
}

/// <summary>A player's size, habits and skills. Start from <see cref="Human"/>, and change it by <c>with</c>.</summary>
public readonly record struct BodySpec
{
    internal readonly DoorstepBodySpec Raw;

    internal BodySpec(DoorstepBodySpec raw) => Raw = raw;

    /// <summary>The game's human, as a script has it: no run skill, a jump skill of 300, and a constant speed.</summary>
    public static readonly BodySpec Human = new(Native.doorstep_body_spec_human());

    /// <summary>Its spheres, step heights and habits, at scale 1.</summary>
    public Mover Mover { get => new(Raw.mover); init => Raw.mover = value.Raw; }

    /// <summary>Multiplies its size, its step heights and its speed on the ground. From 0.05 to 20.</summary>
    public double Scale { get => Raw.scale; init => Raw.scale = value; }

    /// <summary>What it carries, over what it can. Beyond 1 it runs and jumps less well, and from 2 on it cannot jump.</summary>
    public double Burden { get => Raw.burden; init => Raw.burden = value; }

    /// <summary>The share of its own velocity that it loses in a second on the ground.</summary>
    public double Friction { get => Raw.friction; init => Raw.friction = value; }

    /// <summary>Sets the rate at which it starts out running.</summary>
    public ushort RunSkill { get => Raw.run_skill; init => Raw.run_skill = value; }

    /// <summary>Sets how high it jumps.</summary>
    public ushort JumpSkill { get => Raw.jump_skill; init => Raw.jump_skill = value; }

    /// <summary>It starts and stops as the game's human does. Otherwise it moves at a constant speed.</summary>
    public bool Animated { get => Raw.animated; init => Raw.animated = value; }
}
