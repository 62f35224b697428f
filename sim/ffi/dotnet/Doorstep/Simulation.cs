using static Doorstep.Native;

namespace Doorstep;

/// <summary>Players in a world, who move a tick at a time, to the same bits on every machine.</summary>
/// <remarks>It has its own doors, which begin as the world's files have them. Calls from several threads take turns.</remarks>
public sealed class Simulation : IDisposable
{
    /// <summary>How many steps make a second.</summary>
    public const int TicksPerSecond = 30;

    private readonly SimulationHandle handle;

    /// <summary>Tick 0, with no players.</summary>
    /// <param name="world">The world.</param>
    /// <param name="solidPlayers">Players block each other. In the game they do not.</param>
    public Simulation(World world, bool solidPlayers = false)
    {
        ArgumentNullException.ThrowIfNull(world);
        Check(doorstep_simulation_new(world.Handle, solidPlayers, out handle));
    }

    /// <summary>The hash of the state. The <c>doorstep</c> command prints it in the format <c>x16</c>.</summary>
    public ulong Hash => Summarise().Hash;

    /// <summary>How many steps have been taken.</summary>
    public long Tick => Summarise().Tick;

    /// <summary>How many players there are, with those who have left.</summary>
    public int PlayerCount => Summarise().PlayerCount;

    /// <summary>Adds a player at rest at a position, or as near as there is room, and gives its number.</summary>
    /// <exception cref="DoorstepException">There is no such cell, or no room.</exception>
    public int Spawn(in BodySpec spec, Position at)
    {
        Check(doorstep_simulation_spawn(handle, spec, at, out var number));
        return number;
    }

    /// <summary>Adds a player with exactly this body, and gives its number.</summary>
    public int AddBody(in BodySpec spec, in Body body)
    {
        Check(doorstep_simulation_add_body(handle, spec, body, out var number));
        return number;
    }

    /// <summary>Advances by one tick. It allocates nothing.</summary>
    /// <param name="inputs">In order of player. Players beyond them are idle.</param>
    /// <param name="events">A player's events apply in order, before its input.</param>
    /// <exception cref="IOException">
    /// The tick was taken, and the recording has ended there. With any other exception it was not taken.
    /// </exception>
    public void Step(ReadOnlySpan<Input> inputs, params ReadOnlySpan<InputEvent> events)
    {
        Check(doorstep_simulation_step(handle, inputs, (nuint)inputs.Length, events, (nuint)events.Length));
    }

    /// <summary>The player with this number, as it is now.</summary>
    public Player GetPlayer(int number)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(number);
        Check(doorstep_simulation_player(handle, number, out var player));
        return player;
    }

    /// <summary>The characters, items and doors of a landblock, as the players have left them.</summary>
    public IReadOnlyList<Entity> GetEntities(ushort landblock) => NativeEntity.List(
        (found, out count) => doorstep_simulation_entities(handle, landblock, found, (nuint)found.Length, out count));

    /// <summary>Copies the state. Saving into the same one again allocates nothing.</summary>
    public void Save(SavedState into)
    {
        ArgumentNullException.ThrowIfNull(into);
        Check(doorstep_simulation_save(handle, into.Handle));
    }

    /// <summary>Goes to a state that this simulation, or another of the same world, was saved in.</summary>
    /// <exception cref="InvalidOperationException">It is recording.</exception>
    public void Restore(SavedState state)
    {
        ArgumentNullException.ThrowIfNull(state);
        Check(doorstep_simulation_restore(handle, state.Handle));
    }

    /// <summary>Records every tick from now on in a new file, which the <c>doorstep</c> command replays and explains.</summary>
    /// <remarks>The present state is its tick 0. Until it is finished no player can be added, and no state restored.</remarks>
    /// <exception cref="IOException">The file exists, or cannot be written.</exception>
    /// <exception cref="InvalidOperationException">It is recording already, or has no players or more than 256.</exception>
    public void StartRecording(string path) => Check(doorstep_simulation_start_recording(handle, Text(path)));

    /// <summary>Ends the recording, and closes its file.</summary>
    /// <exception cref="InvalidOperationException">It is not recording.</exception>
    public void FinishRecording() => Check(doorstep_simulation_finish_recording(handle));

    /// <summary>Frees the simulation, and finishes its recording if it has one.</summary>
    public void Dispose() => handle.Dispose();

    private Summary Summarise()
    {
        Check(doorstep_simulation_summary(handle, out var summary));
        return summary;
    }
}

/// <summary>A state of a <see cref="Simulation"/>. With the world and the inputs, it decides every later one.</summary>
public sealed class SavedState : IDisposable
{
    /// <summary>A state to save into. It begins at tick 0, with no players.</summary>
    public SavedState()
    {
        Check(doorstep_state_new(out var handle));
        Handle = handle;
    }

    /// <inheritdoc cref="Simulation.Hash"/>
    public ulong Hash => Summarise().Hash;

    /// <inheritdoc cref="Simulation.Tick"/>
    public long Tick => Summarise().Tick;

    internal StateHandle Handle { get; }

    /// <summary>Frees the state.</summary>
    public void Dispose() => Handle.Dispose();

    private Summary Summarise()
    {
        Check(doorstep_state_summary(Handle, out var summary));
        return summary;
    }
}
