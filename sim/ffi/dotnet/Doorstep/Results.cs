using System.Numerics;

// The native library fills in the fields of these structs.
#pragma warning disable CS0649

namespace Doorstep;

/// <summary>What a surface belongs to.</summary>
public enum Owner
{
    /// <summary>Nothing.</summary>
    None,
    /// <summary>The walls, floor and ceiling of the indoor cell <see cref="Hit.Id"/>.</summary>
    Cell,
    /// <summary>The ground of the outdoor cell <see cref="Hit.Id"/>.</summary>
    Terrain,
    /// <summary>The shell of building number <see cref="Hit.Index"/> in the landblock <see cref="Hit.Id"/>.</summary>
    Building,
    /// <summary>Static object number <see cref="Hit.Index"/> in the landblock <see cref="Hit.Id"/>.</summary>
    StaticObject,
    /// <summary>The character or door <see cref="Hit.Id"/>.</summary>
    Entity,
    /// <summary>The other body <see cref="Hit.Id"/>.</summary>
    Body,
    /// <summary>Something that this version has no name for.</summary>
    Other,
}

/// <summary>A surface that something met.</summary>
public readonly record struct Hit
{
    private readonly Vec3 normal;

    /// <summary>What it belongs to.</summary>
    public Owner Owner { get; }

    /// <summary>See <see cref="Doorstep.Owner"/>.</summary>
    public uint Id { get; }

    /// <summary>See <see cref="Doorstep.Owner"/>.</summary>
    public int Index { get; }

    private readonly int polygon;

    /// <summary>The id of its polygon, unless it is terrain, a cylinder or a sphere.</summary>
    public int? Polygon => polygon < 0 ? null : polygon;

    /// <summary>Its normal.</summary>
    public Vector3 Normal => normal.Rounded;
}

/// <summary>How a move went.</summary>
public readonly record struct Outcome
{
    private readonly Vec3 collisionNormal;
    private readonly Hit hit;

    /// <summary>A valid position was found and the body is in it. A blocked step usually succeeds, where it started.</summary>
    public bool Ok { get; }

    private readonly bool collided;

    /// <summary>It met the fixed world while in the air.</summary>
    public bool HitEnvironment { get; }

    /// <summary>The normal of what last stopped or turned the body; straight up if it was stopped without one.</summary>
    public Vector3? CollisionNormal => collided ? collisionNormal.Rounded : null;

    /// <summary>The surface that it last ran into.</summary>
    public Hit? Hit => hit.Owner == Owner.None ? null : hit;
}

/// <summary>What came of one move of a batch.</summary>
public readonly record struct MoveResult
{
    /// <summary>How it went, if it was made.</summary>
    public Outcome Outcome { get; }

    /// <summary>Whether it was made.</summary>
    public Status Status { get; }
}

/// <summary>The first polygon on a ray.</summary>
public readonly record struct Wall
{
    /// <summary>The polygon.</summary>
    public Hit Hit { get; }

    private readonly Vec3 point;

    /// <summary>How many metres from the ray's origin it is.</summary>
    public double Distance { get; }

    /// <summary>Where the ray met it, in the ray's coordinates.</summary>
    public Vector3 Point => point.Rounded;
}

/// <summary>The surface under a point.</summary>
public readonly record struct Floor
{
    /// <summary>The surface. Its normal points up.</summary>
    public Hit Hit { get; }

    /// <summary>The point of it that is straight below, in the cell that is there.</summary>
    public Position Position { get; }

    /// <summary>It is gentle enough to walk on.</summary>
    public bool Walkable { get; }
}

/// <summary>A player of a <see cref="Simulation"/>.</summary>
public readonly record struct Player
{
    /// <summary>Its body, which stays as it was while the player is not in the world.</summary>
    public Body Body { get; }

    /// <summary>How many times 4 m/s it runs.</summary>
    public double RunRate { get; }

    private readonly uint selection;
    private readonly bool hasSelection;

    /// <summary>It is in the world.</summary>
    public bool Present { get; }

    /// <summary>The id of the entity that it has selected.</summary>
    public uint? Selection => hasSelection ? selection : null;
}
