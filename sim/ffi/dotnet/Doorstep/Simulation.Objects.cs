using System.Numerics;
using static Doorstep.Native;

namespace Doorstep;

// A command that throws changes nothing. An id that names no object throws a DoorstepException with Status.NotFound.
public sealed unsafe partial class Simulation
{
    private const double LandblockSize = 192;

    /// <summary>The id by which commands and reports name a player.</summary>
    public static uint IdOfPlayer(int number)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(number);
        return checked(DOORSTEP_FIRST_PLAYER_ID + (uint)number);
    }

    /// <summary>Adds an object. Its name is what recordings and scripts call it. Its id must not be in use.</summary>
    /// <returns>Where it is, or null if there is no room for it.</returns>
    public Position? Add(in ObjectSpec spec, Placement placement = Placement.Sliding, string name = "")
    {
        using var simulation = handle.Use();
        fixed (void* added = &spec, nameText = Text(name))
        {
            DoorstepPosition placed;
            var status = doorstep_object_add(simulation, (DoorstepObjectSpec*)added, (byte*)nameText, (uint)placement, &placed);
            return Succeeds(status, DoorstepStatus.NoRoom) ? new(placed) : null;
        }
    }

    /// <summary>Takes an object out of the world. Its touches end, and so do the orders of those who follow it.</summary>
    public void Remove(uint id)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_remove(simulation, id));
    }

    /// <summary>Puts an object somewhere else. Unless it is forced, this ends its order and those of its followers.</summary>
    /// <returns>Where it is, or null if there is no room for it and it stays where it was.</returns>
    public Position? Place(uint id, Position at, Placement placement = Placement.Sliding, Quaternion? rotation = null)
    {
        using var simulation = handle.Use();
        DoorstepPosition placed;
        var status = doorstep_object_place(simulation, id, at.Raw, rotation, (uint)placement, &placed);
        return Succeeds(status, DoorstepStatus.NoRoom) ? new(placed) : null;
    }

    /// <summary>Moves an object toward a point of its landblock, and reports what it touches. No time passes.</summary>
    public Outcome Move(uint id, Vector3 target) => Move(id, (DoorstepVec3)target);

    /// <summary>Moves an object toward a position that may be in another landblock, such as one that a client reports.</summary>
    public Outcome Move(uint id, Position target)
    {
        var from = GetObject(id).Body.Position;
        var (east, north) = ((target.Landblock >> 8) - (from.Landblock >> 8), (target.Landblock & 0xFF) - (from.Landblock & 0xFF));
        return Move(id, (target with { X = target.X + (east * LandblockSize), Y = target.Y + (north * LandblockSize) }).Raw.origin);
    }

    private Outcome Move(uint id, DoorstepVec3 target)
    {
        using var simulation = handle.Use();
        DoorstepOutcome outcome;
        Check(doorstep_object_move(simulation, id, target, &outcome));
        return new(outcome);
    }

    /// <summary>Gives an object a velocity, in metres a second.</summary>
    public void SetVelocity(uint id, Vector3 velocity)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_set_velocity(simulation, id, velocity));
    }

    /// <summary>Gives an object a spin, in radians a second about an axis of the world. It ends when the object lands.</summary>
    public void SetSpin(uint id, Vector3 spin)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_set_spin(simulation, id, spin));
    }

    /// <summary>Aims a missile at another object, or at none.</summary>
    public void SetTarget(uint id, uint? target)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_set_target(simulation, id, target.HasValue, target.GetValueOrDefault()));
    }

    /// <summary>Replaces an object's flags. One that turns solid with a creature inside stays passable until it is clear.</summary>
    /// <remarks>A word with none of Doorstep's own three flags, such as the game's, leaves those as they are.</remarks>
    public void SetFlags(uint id, PhysicsState flags)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_set_flags(simulation, id, (uint)flags));
    }

    /// <summary>Replaces an object's scale.</summary>
    public void SetScale(uint id, double scale)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_set_scale(simulation, id, scale));
    }

    /// <summary>Sets how many times 4 m/s an object runs, from 0 to 12.5.</summary>
    public void SetRunRate(uint id, double runRate)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_set_run_rate(simulation, id, runRate));
    }

    /// <summary>Opens or closes a door. One that closes on a creature stays passable until it is clear.</summary>
    public void SetDoor(uint id, bool open)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_set_door(simulation, id, open));
    }

    /// <summary>Gives an object an order, in place of its last one and of any sticking. A report tells when it ends.</summary>
    public void Steer(uint id, in Order order)
    {
        using var simulation = handle.Use();
        fixed (DoorstepOrder* given = &order.Raw)
        {
            Check(doorstep_object_steer(simulation, id, given));
        }
    }

    /// <summary>Ends an object's order and its sticking, with no report.</summary>
    public void Stop(uint id)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_stop(simulation, id));
    }

    /// <summary>Makes an object face another from 0.3 m away for a second, as with every melee swing.</summary>
    public void Stick(uint id, uint other)
    {
        using var simulation = handle.Use();
        Check(doorstep_object_stick(simulation, id, other));
    }

    /// <summary>The object with this id, as it is now.</summary>
    public ObjectState GetObject(uint id)
    {
        using var simulation = handle.Use();
        DoorstepObject found;
        Check(doorstep_object_get(simulation, id, &found));
        return new(found);
    }

    /// <summary>Lists the cells that an object is in or reaches into, in ascending order.</summary>
    /// <returns>How many there are, which may be more than were written.</returns>
    public int GetCells(uint id, Span<uint> cells)
    {
        using var simulation = handle.Use();
        fixed (uint* first = cells)
        {
            nuint count;
            Check(doorstep_object_cells(simulation, id, first, (nuint)cells.Length, &count));
            return (int)count;
        }
    }

    /// <summary>Lists the objects that are in flight or steered. Players are not among them.</summary>
    /// <returns>How many there are, which may be more than were written.</returns>
    public int GetMoving(Span<Motion> motions)
    {
        using var simulation = handle.Use();
        fixed (Motion* first = motions)
        {
            nuint count;
            Check(doorstep_simulation_moving(simulation, (DoorstepMotion*)first, (nuint)motions.Length, &count));
            return (int)count;
        }
    }

    /// <summary>Moves the oldest unread reports of steps and commands into a buffer.</summary>
    /// <remarks>Call it after each step until it gives none: the next step drops those that are left.</remarks>
    /// <returns>The part of the buffer that was filled.</returns>
    public Span<Report> ReadReports(Span<Report> buffer)
    {
        using var simulation = handle.Use();
        fixed (Report* first = buffer)
        {
            nuint count;
            Check(doorstep_simulation_read_reports(simulation, (DoorstepReport*)first, (nuint)buffer.Length, &count));
            return buffer[..(int)count];
        }
    }

    /// <summary>Tries a move out, and changes nothing. The objects that it touches go into the buffer, in order.</summary>
    public Swept Sweep(in Sweep sweep, Span<uint> touched = default)
    {
        using var simulation = handle.Use();
        fixed (void* wanted = &sweep, first = touched)
        {
            DoorstepSwept swept;
            Check(doorstep_simulation_sweep(simulation, (DoorstepSweep*)wanted, (uint*)first, (nuint)touched.Length, &swept));
            return new(swept);
        }
    }

    /// <summary>Whether a sphere of radius 5 cm gets from the top of one object to another. Creatures hide nothing.</summary>
    public bool CanSee(uint viewer, uint target)
    {
        using var simulation = handle.Use();
        bool visible;
        Check(doorstep_object_can_see(simulation, viewer, target, &visible));
        return visible;
    }
}
