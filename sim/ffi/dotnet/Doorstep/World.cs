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
public sealed class World : IDisposable
{
    /// <summary>The farthest that a ray goes, in metres.</summary>
    public const double MaxRange = 2000;

    private const string Mended = "mended";

    private World(WorldHandle handle) => Handle = handle;

    /// <summary>Where a player begins when nobody says, if the world has such a place.</summary>
    public Position? Start
    {
        get
        {
            var status = doorstep_world_start(Handle, out var start);
            if (status == Status.NotFound)
            {
                return null;
            }
            Check(status);
            return start;
        }
    }

    internal WorldHandle Handle { get; }

    /// <summary>Opens the built-in village.</summary>
    /// <param name="rules"><c>mended</c>, <c>original</c> for the game's own with its faults, or a version such as <c>1</c>.</param>
    public static World OpenVillage(string rules = Mended)
    {
        CheckVersion();
        Check(doorstep_world_open_village(Text(rules), out var handle));
        return new World(handle);
    }

    /// <summary>Opens the game's files. They stay open, and a landblock is read when it is first needed.</summary>
    /// <param name="folder">The folder that holds client_cell_1.dat and client_portal.dat.</param>
    /// <param name="rules">As for <see cref="OpenVillage"/>.</param>
    /// <exception cref="IOException">A file cannot be opened.</exception>
    /// <exception cref="DoorstepException">A file is damaged.</exception>
    public static World OpenDat(string folder, string rules = Mended)
    {
        CheckVersion();
        Check(doorstep_world_open_dat(Text(folder), Text(rules), out var handle));
        return new World(handle);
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
    /// <remarks>This is one transition and its commit. No time passes, so gravity and friction are yours to apply.</remarks>
    /// <param name="mover">What kind of body it is.</param>
    /// <param name="body">The body, which is left alone if this throws.</param>
    /// <param name="target">Where its feet want to be, in the coordinates of its landblock.</param>
    /// <param name="others">Up to 64 bodies that are in the way. Each is tested, so list only those that are near.</param>
    public Outcome Move(in Mover mover, ref Body body, Vector3 target, ReadOnlySpan<Neighbour> others = default)
    {
        Check(doorstep_move(Handle, mover, ref body, target, others, (nuint)others.Length, out var outcome));
        return outcome;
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
        var widened = ArrayPool<Vec3>.Shared.Rent(targets.Length);
        for (var index = 0; index < targets.Length; index++)
        {
            widened[index] = targets[index];
        }
        var status = doorstep_move_batch(Handle, mover, bodies, widened, (nuint)bodies.Length, results);
        ArrayPool<Vec3>.Shared.Return(widened);
        Check(status);
    }

    /// <summary>The first polygon that a ray meets, from either side.</summary>
    /// <remarks>Terrain, buildings, rooms, meshes and closed doors count. Cylinders, spheres and bodies do not.</remarks>
    /// <param name="cell">The cell that the ray starts in.</param>
    /// <param name="origin">Where it starts, in the coordinates of that cell's landblock.</param>
    /// <param name="direction">Its direction, of any length.</param>
    /// <param name="range">How many metres it goes.</param>
    public Wall? CastRay(uint cell, Vector3 origin, Vector3 direction, double range = MaxRange)
    {
        Check(doorstep_cast_ray(Handle, cell, origin, direction, range, out var wall));
        return wall.Hit.Owner == Owner.None ? null : wall;
    }

    /// <summary>The first surface straight below a point, within a range. One up to 5 cm above it counts too.</summary>
    public Floor? FindFloor(Position at, double range = MaxRange)
    {
        Check(doorstep_find_floor(Handle, at, range, out var floor));
        return floor.Hit.Owner == Owner.None ? null : floor;
    }

    /// <summary>Where a player's camera ends up when it wants to be at a point of the player's landblock.</summary>
    public Position PlaceCamera(Position player, Vector3 wanted)
    {
        Check(doorstep_place_camera(Handle, player, wanted, out var camera));
        return camera;
    }

    /// <summary>The spheres and step heights of a Setup of the DAT files. Every world has the human, <c>0x02000001</c>.</summary>
    public Mover GetMover(uint setup)
    {
        Check(doorstep_world_mover(Handle, setup, out var mover));
        return mover;
    }

    /// <summary>The characters, items and doors of a landblock. Only world files have any.</summary>
    public IReadOnlyList<Entity> GetEntities(ushort landblock) => NativeEntity.List(
        (found, out count) => doorstep_world_entities(Handle, landblock, found, (nuint)found.Length, out count));

    /// <summary>Opens or closes a door, for every thread. A <see cref="Simulation"/> has doors of its own.</summary>
    public void SetDoor(uint door, bool open) => Check(doorstep_world_set_door(Handle, door, open));

    /// <summary>Frees the world, once the calls that are under way have ended. Its simulations go on working.</summary>
    public void Dispose() => Handle.Dispose();

    private static World Parse(string name, ReadOnlySpan<byte> bytes, string rules)
    {
        CheckVersion();
        Check(doorstep_world_parse(Text(name), bytes, (nuint)bytes.Length, Text(rules), out var handle));
        return new World(handle);
    }
}
