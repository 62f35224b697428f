using System.Numerics;

namespace Doorstep;

/// <summary>What a surface belongs to.</summary>
public enum Owner
{
    /// <summary>Nothing.</summary>
    None = (int)DoorstepOwner.None,
    /// <summary>The walls, floor and ceiling of the indoor cell <see cref="Hit.Id"/>.</summary>
    Cell = (int)DoorstepOwner.Cell,
    /// <summary>The ground of the outdoor cell <see cref="Hit.Id"/>.</summary>
    Terrain = (int)DoorstepOwner.Terrain,
    /// <summary>The shell of building number <see cref="Hit.Index"/> in the landblock <see cref="Hit.Id"/>.</summary>
    Building = (int)DoorstepOwner.Building,
    /// <summary>Static object number <see cref="Hit.Index"/> in the landblock <see cref="Hit.Id"/>.</summary>
    StaticObject = (int)DoorstepOwner.Object,
    /// <summary>The character, door or added object <see cref="Hit.Id"/>.</summary>
    Entity = (int)DoorstepOwner.Entity,
    /// <summary>The other body <see cref="Hit.Id"/>. In a simulation that is a player's number, for <see cref="Simulation.IdOfPlayer"/>.</summary>
    Body = (int)DoorstepOwner.Body,
    /// <summary>Something that this version has no name for.</summary>
    Other = (int)DoorstepOwner.Other,
}

/// <summary>A surface that something met.</summary>
public readonly record struct Hit
{
    internal readonly DoorstepHit Raw;

    internal Hit(DoorstepHit raw) => Raw = raw;

    /// <summary>What it belongs to.</summary>
    public Owner Owner => (Owner)Raw.owner;

    /// <summary>See <see cref="Doorstep.Owner"/>.</summary>
    public uint Id => Raw.id;

    /// <summary>See <see cref="Doorstep.Owner"/>.</summary>
    public int Index => (int)Raw.index;

    /// <summary>The id of its polygon, unless it is terrain, a cylinder or a sphere.</summary>
    public int? Polygon => Raw.polygon < 0 ? null : Raw.polygon;

    /// <summary>Its normal.</summary>
    public Vector3 Normal => Raw.normal;
}

/// <summary>How a move went.</summary>
public readonly record struct Outcome
{
    internal readonly DoorstepOutcome Raw;

    internal Outcome(DoorstepOutcome raw) => Raw = raw;

    /// <summary>A valid position was found and the body is in it. A blocked step usually succeeds, where it started.</summary>
    public bool Ok => Raw.ok;

    /// <summary>It met the fixed world while in the air.</summary>
    public bool HitEnvironment => Raw.hit_environment;

    /// <summary>The normal of what last stopped or turned the body; straight up if it was stopped without one.</summary>
    public Vector3? CollisionNormal => Raw.collided ? (Vector3)Raw.collision_normal : null;

    /// <summary>The surface that it last ran into.</summary>
    public Hit? Hit => Raw.hit.owner == DoorstepOwner.None ? null : new(Raw.hit);
}

/// <summary>What came of one move of a batch.</summary>
public readonly record struct MoveResult
{
    internal readonly DoorstepMoveResult Raw;

    internal MoveResult(DoorstepMoveResult raw) => Raw = raw;

    /// <summary>How it went, if it was made.</summary>
    public Outcome Outcome => new(Raw.outcome);

    /// <summary>Whether it was made.</summary>
    public Status Status => (Status)Raw.status;
}

/// <summary>The first polygon on a ray.</summary>
public readonly record struct Wall
{
    internal readonly DoorstepWall Raw;

    internal Wall(DoorstepWall raw) => Raw = raw;

    /// <summary>The polygon.</summary>
    public Hit Hit => new(Raw.hit);

    /// <summary>How many metres from the ray's origin it is.</summary>
    public double Distance => Raw.distance;

    /// <summary>Where the ray met it, in the ray's coordinates.</summary>
    public Vector3 Point => Raw.point;
}

/// <summary>The surface under a point.</summary>
public readonly record struct Floor
{
    internal readonly DoorstepFloor Raw;

    internal Floor(DoorstepFloor raw) => Raw = raw;

    /// <summary>The surface. Its normal points up.</summary>
    public Hit Hit => new(Raw.hit);

    /// <summary>The point of it that is straight below, in the cell that is there.</summary>
    public Position Position => new(Raw.position);

    /// <summary>It is gentle enough to walk on.</summary>
    public bool Walkable => Raw.walkable;
}

/// <summary>A player of a <see cref="Simulation"/>.</summary>
public readonly record struct Player
{
    internal readonly DoorstepPlayer Raw;

    internal Player(DoorstepPlayer raw) => Raw = raw;

    /// <summary>Its body, which stays as it was while the player is not in the world.</summary>
    public Body Body => new(Raw.body);

    /// <summary>How many times 4 m/s it runs.</summary>
    public double RunRate => Raw.run_rate;

    /// <summary>It is in the world.</summary>
    public bool Present => Raw.present;

    /// <summary>The id of the entity that it has selected.</summary>
    public uint? Selection => Raw.has_selection ? Raw.selection : null;
}

/// <summary>The terrain over or under a point.</summary>
public readonly record struct Terrain
{
    internal readonly DoorstepTerrain Raw;

    internal Terrain(DoorstepTerrain raw) => Raw = raw;

    /// <summary>The point of the terrain, in its outdoor cell.</summary>
    public Position Position => new(Raw.position);

    /// <summary>The normal of the terrain there.</summary>
    public Vector3 Normal => Raw.normal;

    /// <summary>It is gentle enough to walk on.</summary>
    public bool Walkable => Raw.walkable;

    /// <summary>How far a body sinks into it, in metres. It is zero where there is no water.</summary>
    public double WaterDepth => Raw.water_depth;

    /// <summary>The whole landblock is under water, so that only missiles can enter it.</summary>
    public bool OpenSea => Raw.open_sea;
}
