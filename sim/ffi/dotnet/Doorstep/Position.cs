using System.Globalization;
using System.Numerics;

namespace Doorstep;

/// <summary>A vector with every bit that the physics has. The public properties round it to a <see cref="Vector3"/>.</summary>
internal readonly record struct Vec3(double X, double Y, double Z)
{
    public static implicit operator Vec3(Vector3 vector) => new(vector.X, vector.Y, vector.Z);

    public Vector3 Rounded => new((float)X, (float)Y, (float)Z);
}

/// <summary>A place in the world, as the game's <c>/loc</c> gives it.</summary>
public readonly record struct Position
{
    /// <summary>A position from its parts.</summary>
    public Position(uint cell, Vector3 origin, double heading = 0) => (Cell, Origin, Heading) = (cell, origin, heading);

    /// <summary>The cell, such as <c>0xA9B40147</c>. Its high half is the landblock.</summary>
    public uint Cell { get; init; }

    /// <summary>Metres east of the landblock's south-west corner, exactly.</summary>
    public double X { get; init; }

    /// <summary>Metres north of that corner, exactly.</summary>
    public double Y { get; init; }

    /// <summary>The height in metres, exactly.</summary>
    public double Z { get; init; }

    /// <summary>Degrees clockwise from north.</summary>
    public double Heading { get; init; }

    /// <summary>The feet: <see cref="X"/>, <see cref="Y"/> and <see cref="Z"/>, rounded.</summary>
    public Vector3 Origin { get => new Vec3(X, Y, Z).Rounded; init => (X, Y, Z) = (value.X, value.Y, value.Z); }

    /// <summary>The landblock, such as <c>0xA9B4</c>.</summary>
    public ushort Landblock => (ushort)(Cell >> 16);

    /// <summary>Reads a location such as <c>0xA9B40147 [141.0 10.0 90.95] 1 0 0 0</c>.</summary>
    /// <exception cref="FormatException">The text is no location.</exception>
    public static Position Parse(string text)
    {
        return TryParse(text, out var position) ? position : throw new FormatException(Native.LastError);
    }

    /// <summary>Reads a location, and says whether the text was one.</summary>
    public static bool TryParse(string? text, out Position position)
    {
        return Native.doorstep_position_parse(text?.Replace('\0', '?') ?? "", out position) == Status.Ok;
    }

    /// <summary>The location, as <see cref="Parse"/> and the <c>doorstep</c> command read it.</summary>
    public override string ToString()
    {
        return string.Create(CultureInfo.InvariantCulture, $"0x{Cell:X8} [{X:F6} {Y:F6} {Z:F6}] heading {Heading:F6}");
    }
}
