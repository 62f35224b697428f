using System.Numerics;

namespace Doorstep;

/// <summary>The ground under a body: the plane on which <c>Dot(Normal, point) + D</c> is 0.</summary>
public readonly record struct Contact
{
    internal readonly DoorstepContact Raw;

    internal Contact(DoorstepContact raw) => Raw = raw;

    /// <summary>A contact from its parts.</summary>
    public Contact(Plane plane, uint cell, bool walkable) => (Plane, Cell, Walkable) = (plane, cell, walkable);

    /// <summary>The plane, in the coordinates of the landblock of <see cref="Cell"/>. Its normal is of unit length.</summary>
    public Plane Plane { get => new(Raw.normal, (float)Raw.d); init => (Raw.normal, Raw.d) = (value.Normal, value.D); }

    /// <summary>The cell that the body was in when it found the plane.</summary>
    public uint Cell { get => Raw.cell; init => Raw.cell = value; }

    /// <summary>The body can walk on it. This is false on steep ground, and on any ground at the start of a jump.</summary>
    public bool Walkable { get => Raw.walkable; init => Raw.walkable = value; }

    /// <summary>The body is not lifted clear of the plane, as in water and on top of cylinders and spheres.</summary>
    public bool Water { get => Raw.water; init => Raw.water = value; }
}

/// <summary>All that a body carries from one move to the next.</summary>
/// <remarks>It keeps every bit that the physics computed, so keep the body itself and not its rounded properties.</remarks>
public readonly record struct Body
{
    internal readonly DoorstepBody Raw;

    internal Body(DoorstepBody raw) => Raw = raw;

    /// <summary>A body that hangs in the air at a position.</summary>
    public Body(Position Position) => this.Position = Position;

    /// <summary>Where it is.</summary>
    public Position Position { get => new(Raw.position); init => Raw.position = value.Raw; }

    /// <summary>Its own velocity, from jumping and falling, in metres a second. Walking does not use it.</summary>
    public Vector3 Velocity { get => Raw.velocity; init => Raw.velocity = value; }

    /// <summary>What it stands on or slides down.</summary>
    public Contact? Contact
    {
        get => Raw.has_contact ? new(Raw.contact) : null;
        init => (Raw.has_contact, Raw.contact) = (value.HasValue, value.GetValueOrDefault().Raw);
    }

    /// <summary>The level normal of the obstacle that it last pushed against. It is zero for a floor or a ceiling.</summary>
    public Vector3? SlidingNormal
    {
        get => Raw.has_sliding_normal ? (Vector3)Raw.sliding_normal : null;
        init => (Raw.has_sliding_normal, Raw.sliding_normal) = (value.HasValue, value.GetValueOrDefault());
    }

    /// <summary>How many moves in a row it has made no progress, from 0 to 2.</summary>
    public byte Stall { get => Raw.stall; init => Raw.stall = value; }

    /// <summary>Whether it stands on ground that it can walk on.</summary>
    public bool IsGrounded => Raw.has_contact && Raw.contact.walkable;

    /// <summary>
    /// Its move toward <paramref name="target"/> as a line for <c>doorstep resolve --explain</c>, which makes it with
    /// the human mover, doors as they start and no other bodies.
    /// </summary>
    public unsafe string DescribeMove(Vector3 target)
    {
        var (body, description) = (Raw, default(DoorstepCase));
        Native.Check(Native.doorstep_move_describe(&body, target, &description));
        return Native.Decode(description.json);
    }
}
