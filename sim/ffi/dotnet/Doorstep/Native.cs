using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

// Bindings.g.cs has the structs and functions of doorstep.h. Each public struct wraps one of those structs, and nothing
// else, so a span of them is passed as it is.
[assembly: DisableRuntimeMarshalling]

namespace Doorstep;

/// <summary>What every call of a generated function needs.</summary>
internal static unsafe partial class Native
{
    internal static string LastError => Decode(doorstep_last_error());

    /// <summary>Throws unless the call succeeded. It must follow that call at once, since the message is the thread's.</summary>
    internal static void Check(DoorstepStatus status)
    {
        if (status != DoorstepStatus.Ok)
        {
            throw ExceptionFor((Status)status, LastError);
        }
    }

    /// <summary><see cref="Check"/>, which gives false for the one failure that is <paramref name="expected"/>.</summary>
    internal static bool Succeeds(DoorstepStatus status, DoorstepStatus expected)
    {
        Check(status == expected ? DoorstepStatus.Ok : status);
        return status != expected;
    }

    internal static void CheckVersion()
    {
        if (doorstep_interface_version() < DOORSTEP_INTERFACE_VERSION)
        {
            throw new DoorstepException(Status.Internal, $"the {__DllName} library is older than this package");
        }
    }

    /// <summary>The text as C takes it, unless C would take it for less than it is.</summary>
    internal static ReadOnlySpan<byte> Text(string text, [CallerArgumentExpression(nameof(text))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(text, name);
        if (text.Contains('\0'))
        {
            throw new ArgumentException("it has a null character", name);
        }
        return text.Length == 0 ? "\0"u8 : Encoding.UTF8.GetBytes(text + '\0');
    }

    internal static string Decode(byte* text) => Marshal.PtrToStringUTF8((nint)text) ?? "";

    private static Exception ExceptionFor(Status status, string message) => status switch
    {
        Status.InvalidArgument => new ArgumentException(message),
        Status.IO => new IOException(message),
        Status.WrongState => new InvalidOperationException(message),
        _ => new DoorstepException(status, message),
    };
}

/// <summary>A world, a simulation or a state of the native library.</summary>
internal sealed unsafe class Handle<T> : SafeHandleZeroOrMinusOneIsInvalid where T : unmanaged
{
    private readonly Action<nint> free;
    private volatile bool isDisposed;

    public Handle(T* pointer, Action<nint> free) : base(ownsHandle: true)
    {
        this.free = free;
        SetHandle((nint)pointer);
    }

    /// <summary>Keeps the handle from being freed until the result is disposed of.</summary>
    public Lease Use()
    {
        // The base class refuses only once the last call has ended, which overlapping calls can put off for ever.
        ObjectDisposedException.ThrowIf(isDisposed, this);
        var added = false;
        DangerousAddRef(ref added);
        return new Lease(this);
    }

    protected override void Dispose(bool disposing)
    {
        isDisposed = true;
        base.Dispose(disposing);
    }

    protected override bool ReleaseHandle()
    {
        free(handle);
        return true;
    }

    public readonly ref struct Lease(Handle<T> owner)
    {
        private readonly Handle<T> owner = owner;

        public static implicit operator T*(Lease lease) => (T*)lease.owner.handle;

        public void Dispose() => owner.DangerousRelease();
    }
}

/// <summary>It has every bit that the physics has. The public properties round it to a <see cref="Vector3"/>.</summary>
internal partial record struct DoorstepVec3
{
    public static implicit operator DoorstepVec3(Vector3 vector) => new() { x = vector.X, y = vector.Y, z = vector.Z };

    public static implicit operator Vector3(DoorstepVec3 vector) => new((float)vector.x, (float)vector.y, (float)vector.z);
}

internal partial record struct DoorstepQuaternion
{
    public static implicit operator DoorstepQuaternion(Quaternion? rotation)
    {
        return rotation is { } it ? new() { w = it.W, x = it.X, y = it.Y, z = it.Z } : default;
    }

    public readonly Quaternion Rounded => new((float)x, (float)y, (float)z, (float)w);
}
