using System.Numerics;

namespace Doorstep;

/// <summary>A sphere of a <see cref="Mover"/>.</summary>
public readonly record struct Sphere
{
    private readonly Vec3 centre;

    /// <summary>A sphere from its parts.</summary>
    public Sphere(Vector3 centre, double radius) => (Centre, Radius) = (centre, radius);

    /// <summary>Measured from the feet, with +Y forward.</summary>
    public Vector3 Centre { get => centre.Rounded; init => centre = value; }

    /// <summary>From 0.02 to 12 m.</summary>
    public double Radius { get; init; }
}

/// <summary>The size and habits of something that moves. Start from <see cref="Human"/>, and change it by <c>with</c>.</summary>
public readonly record struct Mover
{
    /// <summary>The game's human.</summary>
    public static readonly Mover Human = Native.doorstep_mover_human();

    /// <summary>The sphere that it stands on.</summary>
    public Sphere Foot { get; init; }

    private readonly Sphere head;

    /// <summary>The highest step that it tries to climb.</summary>
    public double StepUp { get; init; }

    /// <summary>The deepest drop that it walks down.</summary>
    public double StepDown { get; init; }

    /// <summary>The share of its speed into a surface with which it bounces back, from 0 to 0.1.</summary>
    public double Elasticity { get; init; }

    private readonly bool hasHead;

    /// <summary>It turns even when it is blocked.</summary>
    public bool FreeRotation { get; init; }

    /// <summary>It falls.</summary>
    public bool Gravity { get; init; }

    /// <summary>It stops at the edge of a drop.</summary>
    public bool EdgeSlide { get; init; }

    /// <summary>It stops dead when it hits something in the air.</summary>
    public bool Inelastic { get; init; }

    /// <summary>It passes through characters, doors and other bodies.</summary>
    public bool Ethereal { get; init; }

    /// <summary>Its other sphere.</summary>
    public Sphere? Head
    {
        get => hasHead ? head : null;
        init => (hasHead, head) = (value.HasValue, value.GetValueOrDefault());
    }
}

/// <summary>Another body that is in the way of a move.</summary>
/// <param name="Id">Any number. The hit of a move that this body stops has it as its <see cref="Hit.Id"/>.</param>
/// <param name="Position">Where it is.</param>
/// <param name="Mover">Its spheres.</param>
public readonly record struct Neighbour(uint Id, Position Position, Mover Mover);

/// <summary>A player's size, habits and skills. Start from <see cref="Human"/>, and change it by <c>with</c>.</summary>
public readonly record struct BodySpec
{
    /// <summary>The game's human, as a script has it: no run skill, a jump skill of 300, and a constant speed.</summary>
    public static readonly BodySpec Human = Native.doorstep_body_spec_human();

    /// <summary>Its spheres, step heights and habits, at scale 1.</summary>
    public Mover Mover { get; init; }

    /// <summary>Multiplies its size, its step heights and its speed on the ground. From 0.05 to 20.</summary>
    public double Scale { get; init; }

    /// <summary>What it carries, over what it can. Beyond 1 it runs and jumps less well, and from 2 on it cannot jump.</summary>
    public double Burden { get; init; }

    /// <summary>The share of its own velocity that it loses in a second on the ground.</summary>
    public double Friction { get; init; }

    /// <summary>Sets the rate at which it starts out running.</summary>
    public ushort RunSkill { get; init; }

    /// <summary>Sets how high it jumps.</summary>
    public ushort JumpSkill { get; init; }

    /// <summary>It starts and stops as the game's human does. Otherwise it moves at a constant speed.</summary>
    public bool Animated { get; init; }
}
