using static Doorstep.Native;

namespace Doorstep;

/// <summary>Players and objects in a world, which move a tick at a time, to the same bits on every machine.</summary>
/// <remarks>It has its own doors, which begin as the world's files have them. Calls from several threads take turns.</remarks>
public sealed unsafe partial class Simulation : IDisposable
{
    /// <summary>How many steps make a second.</summary>
    public const int TicksPerSecond = (int)DOORSTEP_TICKS_PER_SECOND;

    private readonly Handle<DoorstepSimulation> handle;

    /// <summary>Tick 0, with no players.</summary>
    /// <param name="world">The world.</param>
    /// <param name="solidPlayers">Players block each other. In the game they do not.</param>
    public Simulation(World world, bool solidPlayers = false)
    {
        ArgumentNullException.ThrowIfNull(world);
        using var shared = world.Handle.Use();
        DoorstepSimulation* simulation;
        Check(doorstep_simulation_new(shared, solidPlayers, &simulation));
        handle = new(simulation, static it => doorstep_simulation_free((DoorstepSimulation*)it));
    }

    /// <summary>The hash of the state. The <c>doorstep</c> command prints it in the format <c>x16</c>.</summary>
    public ulong Hash => Summarise().hash;

    /// <summary>The hash as the recording has it, which counts its ticks from where it began.</summary>
    /// <exception cref="InvalidOperationException">It is not recording.</exception>
    public ulong RecordedHash
    {
        get
        {
            using var simulation = handle.Use();
            DoorstepSummary summary;
            Check(doorstep_simulation_recorded_summary(simulation, &summary));
            return summary.hash;
        }
    }

    /// <summary>How many steps have been taken.</summary>
    public long Tick => Summarise().tick;

    /// <summary>How many players there are, with those who have left.</summary>
    public int PlayerCount => (int)Summarise().player_count;

    /// <summary>Adds a player at rest at a position, or as near as there is room, and gives its number.</summary>
    /// <exception cref="DoorstepException">There is no such cell, or no room.</exception>
    public int Spawn(in BodySpec spec, Position at)
    {
        using var simulation = handle.Use();
        var (kind, number) = (spec.Raw, 0u);
        Check(doorstep_simulation_spawn(simulation, &kind, at.Raw, &number));
        return (int)number;
    }

    /// <summary>Adds a player with exactly this body, and gives its number.</summary>
    public int AddBody(in BodySpec spec, in Body body)
    {
        using var simulation = handle.Use();
        var (kind, start, number) = (spec.Raw, body.Raw, 0u);
        Check(doorstep_simulation_add_body(simulation, &kind, &start, &number));
        return (int)number;
    }

    /// <summary>Advances by one tick. It allocates nothing.</summary>
    /// <param name="inputs">In order of player. Players beyond them are idle.</param>
    /// <param name="events">A player's events apply in order, before its input.</param>
    /// <exception cref="IOException">
    /// The tick was taken, and the recording has ended there. With any other exception it was not taken.
    /// </exception>
    public void Step(ReadOnlySpan<Input> inputs, params ReadOnlySpan<InputEvent> events)
    {
        using var simulation = handle.Use();
        fixed (void* keys = inputs, actions = events)
        {
            Check(doorstep_simulation_step(
                simulation, (DoorstepInput*)keys, (nuint)inputs.Length, (DoorstepEvent*)actions, (nuint)events.Length));
        }
    }

    /// <summary>The player with this number, as it is now.</summary>
    public Player GetPlayer(int number)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(number);
        using var simulation = handle.Use();
        DoorstepPlayer player;
        Check(doorstep_simulation_player(simulation, (uint)number, &player));
        return new(player);
    }

    /// <summary>The characters, items and doors of a landblock, as the players have left them.</summary>
    public IReadOnlyList<Entity> GetEntities(ushort landblock) => Entity.List((entities, capacity, count) =>
    {
        using var simulation = handle.Use();
        return doorstep_simulation_entities(simulation, landblock, entities, capacity, count);
    });

    /// <summary>Copies the state. Saving into the same one again allocates nothing.</summary>
    public void Save(SavedState into)
    {
        ArgumentNullException.ThrowIfNull(into);
        using var simulation = handle.Use();
        using var saved = into.Handle.Use();
        Check(doorstep_simulation_save(simulation, saved));
    }

    /// <summary>Goes to a state that this simulation, or another of the same world, was saved in.</summary>
    /// <exception cref="InvalidOperationException">It is recording.</exception>
    public void Restore(SavedState state)
    {
        ArgumentNullException.ThrowIfNull(state);
        using var simulation = handle.Use();
        using var saved = state.Handle.Use();
        Check(doorstep_simulation_restore(simulation, saved));
    }

    /// <summary>Records every tick and command from now on in a new file, which the <c>doorstep</c> command replays and explains.</summary>
    /// <remarks>The present state is its tick 0. Until it is finished no player can be added, and no state restored.</remarks>
    /// <exception cref="IOException">The file exists, or cannot be written.</exception>
    /// <exception cref="InvalidOperationException">It is recording already.</exception>
    public void StartRecording(string path)
    {
        using var simulation = handle.Use();
        fixed (byte* pathText = Text(path))
        {
            Check(doorstep_simulation_start_recording(simulation, pathText));
        }
    }

    /// <summary>Ends the recording with the last step, and closes its file.</summary>
    /// <exception cref="InvalidOperationException">It is not recording.</exception>
    public void FinishRecording()
    {
        using var simulation = handle.Use();
        Check(doorstep_simulation_finish_recording(simulation));
    }

    /// <summary>Frees the simulation, and finishes its recording if it has one.</summary>
    public void Dispose() => handle.Dispose();

    private DoorstepSummary Summarise()
    {
        using var simulation = handle.Use();
        DoorstepSummary summary;
        Check(doorstep_simulation_summary(simulation, &summary));
        return summary;
    }
}

/// <summary>A state of a <see cref="Simulation"/>. With the world and the inputs, it decides every later one.</summary>
public sealed unsafe class SavedState : IDisposable
{
    /// <summary>A state to save into. It begins at tick 0, with no players.</summary>
    public SavedState()
    {
        DoorstepState* state;
        Check(doorstep_state_new(&state));
        Handle = new(state, static it => doorstep_state_free((DoorstepState*)it));
    }

    /// <inheritdoc cref="Simulation.Hash"/>
    public ulong Hash => Summarise().hash;

    /// <inheritdoc cref="Simulation.Tick"/>
    public long Tick => Summarise().tick;

    internal Handle<DoorstepState> Handle { get; }

    /// <summary>Frees the state.</summary>
    public void Dispose() => Handle.Dispose();

    private DoorstepSummary Summarise()
    {
        using var state = Handle.Use();
        DoorstepSummary summary;
        Check(doorstep_state_summary(state, &summary));
        return summary;
    }
}
