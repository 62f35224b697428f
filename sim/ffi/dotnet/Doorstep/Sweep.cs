using System.Numerics;

namespace Doorstep;

/// <summary>A move to try out, at most 2,000 m long.</summary>
public readonly record struct Sweep
{
    internal readonly DoorstepSweep Raw;

    internal Sweep(DoorstepSweep raw) => Raw = raw;

    /// <summary>A body's move, which slides along what it meets.</summary>
    public Sweep(Mover mover, Position from, Position to) => (Mover, From, To) = (mover, from, to);

    /// <summary>The straight flight of one sphere, which ends at the first thing that it hits.</summary>
    public static Sweep Missile(double radius, Position from, Position to)
    {
        return new(new Mover { Foot = new(Vector3.Zero, radius), FreeRotation = true }, from, to) { Flags = PhysicsState.Missile };
    }

    /// <summary>The spheres that are swept.</summary>
    public Mover Mover { get => new(Raw.mover); init => Raw.mover = value.Raw; }

    /// <summary>Where the sweep begins.</summary>
    public Position From { get => new(Raw.from); init => Raw.from = value.Raw; }

    /// <summary>Where it is to end. Of the cell, only the landblock is used.</summary>
    public Position To { get => new(Raw.to); init => Raw.to = value.Raw; }

    /// <summary>Its flags, other than those that a mover has.</summary>
    public PhysicsState Flags { get => (PhysicsState)Raw.flags; init => Raw.flags = (uint)value; }

    /// <summary>An object that the sweep passes through, such as the one that shoots.</summary>
    public uint? Source
    {
        get => Raw.has_source ? Raw.source : null;
        init => (Raw.has_source, Raw.source) = (value.HasValue, value.GetValueOrDefault());
    }

    /// <summary>What a missile is aimed at. It then passes through all other creatures.</summary>
    public uint? Target
    {
        get => Raw.has_target ? Raw.target : null;
        init => (Raw.has_target, Raw.target) = (value.HasValue, value.GetValueOrDefault());
    }
}

/// <summary>How a <see cref="Sweep"/> went.</summary>
public readonly record struct Swept
{
    internal readonly DoorstepSwept Raw;

    internal Swept(DoorstepSwept raw) => Raw = raw;

    /// <summary>Where it ended. A missile stops up to one radius short of what it hits.</summary>
    public Position End => new(Raw.end);

    /// <summary>Nothing stopped it or turned it aside.</summary>
    public bool IsClear => Raw.clear;

    /// <summary>The normal of what last stopped or turned it, or zero.</summary>
    public Vector3 CollisionNormal => Raw.collision_normal;

    /// <summary>The surface that it last ran into. Walkable terrain is none.</summary>
    public Hit? Hit => Raw.hit.owner == DoorstepOwner.None ? null : new(Raw.hit);

    /// <summary>How many objects it touched, up to 16.</summary>
    public int TouchedCount => (int)Raw.touched_count;
}
