using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

// The structs of this assembly have the fields of those in doorstep.h, in the same order, and are passed as they are.
[assembly: DisableRuntimeMarshalling]

namespace Doorstep;

/// <summary>The functions of doorstep.h.</summary>
internal static partial class Native
{
    private const string Library = "doorstep_ffi";
    private const uint InterfaceVersion = 1;
    private const StringMarshalling Utf8 = StringMarshalling.Utf8;

    internal static string LastError => Marshal.PtrToStringUTF8(doorstep_last_error()) ?? "";

    /// <summary>Throws unless the call succeeded. It must follow that call at once, since the message is the thread's.</summary>
    internal static void Check(Status status)
    {
        if (status != Status.Ok)
        {
            throw ExceptionFor(status, LastError);
        }
    }

    internal static void CheckVersion()
    {
        if (doorstep_interface_version() < InterfaceVersion)
        {
            throw new DoorstepException(Status.Internal, $"the {Library} library is older than this package");
        }
    }

    /// <summary>The text, unless C would take it for less than it is.</summary>
    internal static string Text(string text, [CallerArgumentExpression(nameof(text))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(text, name);
        return text.Contains('\0') ? throw new ArgumentException("it has a null character", name) : text;
    }

    internal static string Decode(ReadOnlySpan<byte> array) => Encoding.UTF8.GetString(array[..array.IndexOf((byte)0)]);

    private static Exception ExceptionFor(Status status, string message) => status switch
    {
        Status.InvalidArgument => new ArgumentException(message),
        Status.IO => new IOException(message),
        Status.WrongState => new InvalidOperationException(message),
        _ => new DoorstepException(status, message),
    };

    [LibraryImport(Library)]
    private static partial uint doorstep_interface_version();

    [LibraryImport(Library)]
    private static partial nint doorstep_last_error();

    [LibraryImport(Library)]
    internal static partial Mover doorstep_mover_human();

    [LibraryImport(Library)]
    internal static partial BodySpec doorstep_body_spec_human();

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status doorstep_position_parse(string location, out Position position);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status doorstep_world_open_village(string rules, out WorldHandle world);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status doorstep_world_open_dat(string folder, string rules, out WorldHandle world);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status doorstep_world_parse(
        string name, ReadOnlySpan<byte> bytes, nuint size, string rules, out WorldHandle world);

    [LibraryImport(Library)]
    internal static partial void doorstep_world_free(nint world);

    [LibraryImport(Library)]
    internal static partial Status doorstep_world_start(WorldHandle world, out Position start);

    [LibraryImport(Library)]
    internal static partial Status doorstep_world_mover(WorldHandle world, uint setup, out Mover mover);

    [LibraryImport(Library)]
    internal static partial Status doorstep_world_entities(
        WorldHandle world, ushort landblock, Span<NativeEntity> entities, nuint capacity, out nuint count);

    [LibraryImport(Library)]
    internal static partial Status doorstep_world_set_door(
        WorldHandle world, uint door, [MarshalAs(UnmanagedType.U1)] bool open);

    [LibraryImport(Library)]
    internal static partial Status doorstep_move(
        WorldHandle world, in Mover mover, ref Body body, Vec3 target, ReadOnlySpan<Neighbour> others,
        nuint otherCount, out Outcome outcome);

    [LibraryImport(Library)]
    internal static partial Status doorstep_move_batch(
        WorldHandle world, in Mover mover, Span<Body> bodies, ReadOnlySpan<Vec3> targets, nuint count,
        Span<MoveResult> results);

    [LibraryImport(Library)]
    internal static partial Status doorstep_move_describe(in Body body, Vec3 target, out CaseText description);

    [LibraryImport(Library)]
    internal static partial Status doorstep_cast_ray(
        WorldHandle world, uint cell, Vec3 origin, Vec3 direction, double range, out Wall wall);

    [LibraryImport(Library)]
    internal static partial Status doorstep_find_floor(WorldHandle world, Position at, double range, out Floor floor);

    [LibraryImport(Library)]
    internal static partial Status doorstep_place_camera(
        WorldHandle world, Position player, Vec3 wanted, out Position camera);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_new(
        WorldHandle world, [MarshalAs(UnmanagedType.U1)] bool solidPlayers, out SimulationHandle simulation);

    [LibraryImport(Library)]
    internal static partial void doorstep_simulation_free(nint simulation);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_spawn(
        SimulationHandle simulation, in BodySpec spec, Position at, out int number);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_add_body(
        SimulationHandle simulation, in BodySpec spec, in Body body, out int number);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_step(
        SimulationHandle simulation, ReadOnlySpan<Input> inputs, nuint inputCount, ReadOnlySpan<InputEvent> events,
        nuint eventCount);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_player(
        SimulationHandle simulation, int number, out Player player);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_entities(
        SimulationHandle simulation, ushort landblock, Span<NativeEntity> entities, nuint capacity, out nuint count);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status doorstep_simulation_start_recording(SimulationHandle simulation, string path);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_finish_recording(SimulationHandle simulation);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_summary(SimulationHandle simulation, out Summary summary);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_save(SimulationHandle simulation, StateHandle state);

    [LibraryImport(Library)]
    internal static partial Status doorstep_simulation_restore(SimulationHandle simulation, StateHandle state);

    [LibraryImport(Library)]
    internal static partial Status doorstep_state_new(out StateHandle state);

    [LibraryImport(Library)]
    internal static partial void doorstep_state_free(nint state);

    [LibraryImport(Library)]
    internal static partial Status doorstep_state_summary(StateHandle state, out Summary summary);
}

internal sealed class WorldHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Native.doorstep_world_free(handle);
        return true;
    }
}

internal sealed class SimulationHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Native.doorstep_simulation_free(handle);
        return true;
    }
}

internal sealed class StateHandle() : SafeHandleZeroOrMinusOneIsInvalid(ownsHandle: true)
{
    protected override bool ReleaseHandle()
    {
        Native.doorstep_state_free(handle);
        return true;
    }
}

[InlineArray(640)]
internal struct CaseText
{
    private byte first;
}

internal readonly record struct Summary(ulong Hash, uint Tick, int PlayerCount);
