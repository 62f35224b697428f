using System.Numerics;

namespace Doorstep;

/// <summary>The ground under a body: the plane on which <c>Dot(Normal, point) + D</c> is 0.</summary>
public readonly record struct Contact
{
    private readonly Vec3 normal;
    private readonly double d;

    /// <summary>A contact from its parts.</summary>
    public Contact(Plane plane, uint cell, bool walkable) => (Plane, Cell, Walkable) = (plane, cell, walkable);

    /// <summary>The plane, in the coordinates of the landblock of <see cref="Cell"/>. Its normal is of unit length.</summary>
    public Plane Plane { get => new(normal.Rounded, (float)d); init => (normal, d) = (value.Normal, value.D); }

    /// <summary>The cell that the body was in when it found the plane.</summary>
    public uint Cell { get; init; }

    /// <summary>The body can walk on it. This is false on steep ground, and on any ground at the start of a jump.</summary>
    public bool Walkable { get; init; }

    /// <summary>The body is not lifted clear of the plane, as in water and on top of cylinders and spheres.</summary>
    public bool Water { get; init; }
}

/// <summary>All that a body carries from one move to the next.</summary>
/// <remarks>It keeps every bit that the physics computed, so keep the body itself and not its rounded properties.</remarks>
/// <param name="Position">Where it is. With nothing else set, it hangs in the air there.</param>
public readonly record struct Body(Position Position)
{
    private readonly Vec3 velocity;
    private readonly Contact contact;
    private readonly Vec3 slidingNormal;
    private readonly bool hasContact;
    private readonly bool hasSlidingNormal;

    /// <summary>Its own velocity, from jumping and falling, in metres a second. Walking does not use it.</summary>
    public Vector3 Velocity { get => velocity.Rounded; init => velocity = value; }

    /// <summary>What it stands on or slides down.</summary>
    public Contact? Contact
    {
        get => hasContact ? contact : null;
        init => (hasContact, contact) = (value.HasValue, value.GetValueOrDefault());
    }

    /// <summary>The level normal of the obstacle that it last pushed against. It is zero for a floor or a ceiling.</summary>
    public Vector3? SlidingNormal
    {
        get => hasSlidingNormal ? slidingNormal.Rounded : null;
        init => (hasSlidingNormal, slidingNormal) = (value.HasValue, value.GetValueOrDefault());
    }

    /// <summary>How many moves in a row it has made no progress, from 0 to 2.</summary>
    public byte Stall { get; init; }

    /// <summary>Whether it stands on ground that it can walk on.</summary>
    public bool IsGrounded => hasContact && contact.Walkable;

    /// <summary>
    /// Its move toward <paramref name="target"/> as a line for <c>doorstep resolve --explain</c>, which makes it with
    /// the human mover, doors as they start and no other bodies.
    /// </summary>
    public string DescribeMove(Vector3 target)
    {
        Native.Check(Native.doorstep_move_describe(this, target, out var description));
        return Native.Decode(description);
    }
}
