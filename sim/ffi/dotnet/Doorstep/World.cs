using System.Buffers;
using System.Numerics;
using System.Text;
using static Doorstep.Native;

namespace Doorstep;

/// <summary>A world: its geometry, its rules, and which of its doors are open.</summary>
/// <remarks>
/// Any number of threads may use one at once, and their queries run in parallel. Lengths are in metres, with X east,
/// Y north and Z up. A NaN or a number beyond its limit throws <see cref="ArgumentException"/>. A cell that the world
/// lacks, or cannot read, throws <see cref="DoorstepException"/>.
/// </remarks>
public sealed unsafe class World : IDisposable
{
    /// <summary>The farthest that a ray goes, in metres.</summary>
    public const double MaxRange = 2000;

    private const string Mended = "mended";

    private World(DoorstepWorld* world) => Handle = new(world, static it => doorstep_world_free((DoorstepWorld*)it));

    /// <summary>Where a player begins when nobody says, if the world has such a place.</summary>
    public Position? Start
    {
        get
        {
            using var world = Handle.Use();
            DoorstepPosition start;
            return Succeeds(doorstep_world_start(world, &start), DoorstepStatus.NotFound) ? new(start) : null;
        }
    }

    /// <summary>An estimate of how many bytes of landblocks the world keeps just now.</summary>
    public long MemoryUsed
    {
        get
        {
            using var world = Handle.Use();
            ulong bytes;
            Check(doorstep_world_memory_used(world, &bytes));
            return (long)bytes;
        }
    }

    internal Handle<DoorstepWorld> Handle { get; }

    /// <summary>Opens the built-in village.</summary>
    /// <param name="rules"><c>mended</c>, <c>original</c> for the game's own with its faults, or a version such as <c>1</c>.</param>
    public static World OpenVillage(string rules = Mended)
    {
        CheckVersion();
        fixed (byte* rulesText = Text(rules))
        {
            DoorstepWorld* world;
            Check(doorstep_world_open_village(rulesText, &world));
            return new World(world);
        }
    }

    /// <summary>Opens the game's files. They stay open, and a landblock is read when it is first needed.</summary>
    /// <param name="folder">The folder that holds client_cell_1.dat and client_portal.dat.</param>
    /// <param name="rules">As for <see cref="OpenVillage"/>.</param>
    /// <exception cref="IOException">A file cannot be opened.</exception>
    /// <exception cref="DoorstepException">A file is damaged.</exception>
    public static World OpenDat(string folder, string rules = Mended)
    {
        CheckVersion();
        fixed (byte* folderText = Text(folder), rulesText = Text(rules))
        {
            DoorstepWorld* world;
            Check(doorstep_world_open_dat(folderText, rulesText, &world));
            return new World(world);
        }
    }

    /// <summary>Opens a world file.</summary>
    /// <param name="path">The file. Its <c>base</c>, if it has one, is a folder of DAT files.</param>
    /// <param name="rules">As for <see cref="OpenVillage"/>.</param>
    /// <exception cref="IOException">It cannot be read.</exception>
    /// <exception cref="DoorstepException">It has a mistake. The message names the line.</exception>
    public static World OpenFile(string path, string rules = Mended)
    {
        return Parse(Path.GetFullPath(path), File.ReadAllBytes(path), rules);
    }

    /// <summary>Reads the text of a world file.</summary>
    /// <param name="text">The text.</param>
    /// <param name="name">What errors call it. A <c>base</c> is relative to this path.</param>
    /// <param name="rules">As for <see cref="OpenVillage"/>.</param>
    /// <exception cref="DoorstepException">It has a mistake. The message names the line.</exception>
    public static World Parse(string text, string name = "world.toml", string rules = Mended)
    {
        ArgumentNullException.ThrowIfNull(text);
        return Parse(name, Encoding.UTF8.GetBytes(text), rules);
    }

    /// <summary>Moves a body toward a target, as far as the world allows. It allocates nothing.</summary>
    /// <remarks>This is the move of a tick, with the cures of the rules. No time passes, so gravity and friction are yours to apply.</remarks>
    /// <param name="mover">What kind of body it is.</param>
    /// <param name="body">The body, which is left alone if this throws.</param>
    /// <param name="target">Where its feet want to be, in the coordinates of its landblock.</param>
    /// <param name="others">Up to 64 bodies that are in the way. Each is tested, so list only those that are near.</param>
    public Outcome Move(in Mover mover, ref Body body, Vector3 target, ReadOnlySpan<Neighbour> others = default)
    {
        using var world = Handle.Use();
        fixed (void* kind = &mover, moved = &body, neighbours = others)
        {
            DoorstepOutcome outcome;
            Check(doorstep_move(
                world, (DoorstepMover*)kind, (DoorstepBody*)moved, target, (DoorstepNeighbour*)neighbours,
                (nuint)others.Length, &outcome));
            return new(outcome);
        }
    }

    /// <summary><see cref="Move"/> for many bodies of one kind, which do not block each other.</summary>
    /// <remarks>
    /// A move that fails leaves its body alone and does not stop the rest. Once all are done the first failure is
    /// thrown, and <paramref name="results"/> says which others there were.
    /// </remarks>
    public void MoveAll(in Mover mover, Span<Body> bodies, ReadOnlySpan<Vector3> targets, Span<MoveResult> results)
    {
        ArgumentOutOfRangeException.ThrowIfNotEqual(targets.Length, bodies.Length);
        ArgumentOutOfRangeException.ThrowIfLessThan(results.Length, bodies.Length);
        using var world = Handle.Use();
        var widened = ArrayPool<DoorstepVec3>.Shared.Rent(targets.Length);
        for (var index = 0; index < targets.Length; index++)
        {
            widened[index] = targets[index];
        }
        fixed (void* kind = &mover, moved = bodies, wanted = widened, made = results)
        {
            var status = doorstep_move_batch(
                world, (DoorstepMover*)kind, (DoorstepBody*)moved, (DoorstepVec3*)wanted, (nuint)bodies.Length,
                (DoorstepMoveResult*)made);
            ArrayPool<DoorstepVec3>.Shared.Return(widened);
            Check(status);
        }
    }

    /// <summary>The first polygon that a ray meets, from either side.</summary>
    /// <remarks>Terrain, buildings, rooms, meshes and closed doors count. Cylinders, spheres and bodies do not.</remarks>
    /// <param name="cell">The cell that the ray starts in.</param>
    /// <param name="origin">Where it starts, in the coordinates of that cell's landblock.</param>
    /// <param name="direction">Its direction, of any length.</param>
    /// <param name="range">How many metres it goes.</param>
    public Wall? CastRay(uint cell, Vector3 origin, Vector3 direction, double range = MaxRange)
    {
        using var world = Handle.Use();
        DoorstepWall wall;
        Check(doorstep_cast_ray(world, cell, origin, direction, range, &wall));
        return wall.hit.owner == DoorstepOwner.None ? null : new(wall);
    }

    /// <summary>The first surface straight below a point, within a range. One up to 5 cm above it counts too.</summary>
    public Floor? FindFloor(Position at, double range = MaxRange)
    {
        using var world = Handle.Use();
        DoorstepFloor floor;
        Check(doorstep_find_floor(world, at.Raw, range, &floor));
        return floor.hit.owner == DoorstepOwner.None ? null : new(floor);
    }

    /// <summary>Where a player's camera ends up when it wants to be at a point of the player's landblock.</summary>
    public Position PlaceCamera(Position player, Vector3 wanted)
    {
        using var world = Handle.Use();
        DoorstepPosition camera;
        Check(doorstep_place_camera(world, player.Raw, wanted, &camera));
        return new(camera);
    }

    /// <summary>The spheres and step heights of a Setup of the DAT files. Every world has the human, <c>0x02000001</c>.</summary>
    public Mover GetMover(uint setup)
    {
        using var world = Handle.Use();
        DoorstepMover mover;
        Check(doorstep_world_mover(world, setup, &mover));
        return new(mover);
    }

    /// <summary>The characters, items and doors of a landblock. Only world files have any.</summary>
    public IReadOnlyList<Entity> GetEntities(ushort landblock) => Entity.List((entities, capacity, count) =>
    {
        using var world = Handle.Use();
        return doorstep_world_entities(world, landblock, entities, capacity, count);
    });

    /// <summary>Opens or closes a door, for every thread. A <see cref="Simulation"/> has doors of its own.</summary>
    public void SetDoor(uint door, bool open)
    {
        using var world = Handle.Use();
        Check(doorstep_world_set_door(world, door, open));
    }

    /// <summary>The radius and the height of a Setup, by which the game measures distances between objects.</summary>
    public (double Radius, double Height) GetSize(uint setup)
    {
        using var world = Handle.Use();
        double radius, height;
        Check(doorstep_world_setup_size(world, setup, &radius, &height));
        return (radius, height);
    }

    /// <summary>The terrain over or under a position, if there is any.</summary>
    public Terrain? GetTerrain(Position at)
    {
        using var world = Handle.Use();
        DoorstepTerrain terrain;
        Check(doorstep_world_terrain(world, at.Raw, &terrain));
        return terrain.found ? new(terrain) : null;
    }

    /// <summary>The position with the cell that holds its point, if the game's search from the cell that it names finds one.</summary>
    public Position? Locate(Position at)
    {
        using var world = Handle.Use();
        DoorstepPosition located;
        return Succeeds(doorstep_world_locate(world, at.Raw, &located), DoorstepStatus.NotFound) ? new(located) : null;
    }

    /// <summary>Lists the indoor cells that can be seen from an indoor cell. An outdoor cell lists none.</summary>
    /// <returns>How many there are, which may be more than were written.</returns>
    public int GetVisibleCells(uint cell, Span<uint> cells, out bool seenOutside)
    {
        using var world = Handle.Use();
        fixed (uint* first = cells)
        {
            nuint count;
            bool outside;
            Check(doorstep_world_visible_cells(world, cell, first, (nuint)cells.Length, &count, &outside));
            seenOutside = outside;
            return (int)count;
        }
    }

    /// <summary>Sets how many bytes of landblocks the world keeps. Beyond that the least used are dropped.</summary>
    /// <remarks>The default is 1 GiB. A simulation also holds on to the landblocks around its moving bodies.</remarks>
    public void SetMemoryBudget(long bytes)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(bytes);
        using var world = Handle.Use();
        Check(doorstep_world_set_memory_budget(world, (ulong)bytes));
    }

    /// <summary>Frees the world, once the calls that are under way have ended. Its simulations go on working.</summary>
    public void Dispose() => Handle.Dispose();

    private static World Parse(string name, ReadOnlySpan<byte> bytes, string rules)
    {
        CheckVersion();
        fixed (byte* nameText = Text(name), first = bytes, rulesText = Text(rules))
        {
            DoorstepWorld* world;
            Check(doorstep_world_parse(nameText, first, (nuint)bytes.Length, rulesText, &world));
            return new World(world);
        }
    }
}
