using System.Globalization;
using System.Numerics;

namespace Doorstep;

/// <summary>A place in the world, as the game's <c>/loc</c> gives it.</summary>
public readonly record struct Position
{
    internal readonly DoorstepPosition Raw;

    internal Position(DoorstepPosition raw) => Raw = raw;

    /// <summary>A position from its parts.</summary>
    public Position(uint cell, Vector3 origin, double heading = 0) => (Cell, Origin, Heading) = (cell, origin, heading);

    /// <summary>The cell, such as <c>0xA9B40147</c>. Its high half is the landblock.</summary>
    public uint Cell { get => Raw.cell; init => Raw.cell = value; }

    /// <summary>Metres east of the landblock's south-west corner, exactly.</summary>
    public double X { get => Raw.origin.x; init => Raw.origin.x = value; }

    /// <summary>Metres north of that corner, exactly.</summary>
    public double Y { get => Raw.origin.y; init => Raw.origin.y = value; }

    /// <summary>The height in metres, exactly.</summary>
    public double Z { get => Raw.origin.z; init => Raw.origin.z = value; }

    /// <summary>Degrees clockwise from north.</summary>
    public double Heading { get => Raw.heading; init => Raw.heading = value; }

    /// <summary>The feet: <see cref="X"/>, <see cref="Y"/> and <see cref="Z"/>, rounded.</summary>
    public Vector3 Origin { get => Raw.origin; init => Raw.origin = value; }

    /// <summary>The landblock, such as <c>0xA9B4</c>.</summary>
    public ushort Landblock => (ushort)(Cell >> 16);

    /// <summary>Reads a location such as <c>0xA9B40147 [141.0 10.0 90.95] 1 0 0 0</c>.</summary>
    /// <exception cref="FormatException">The text is no location.</exception>
    public static Position Parse(string text)
    {
        return TryParse(text, out var position) ? position : throw new FormatException(Native.LastError);
    }

    /// <summary>Reads a location, and says whether the text was one.</summary>
    public static unsafe bool TryParse(string? text, out Position position)
    {
        fixed (byte* location = Native.Text(text?.Replace('\0', '?') ?? ""))
        {
            DoorstepPosition parsed = default;
            var status = Native.doorstep_position_parse(location, &parsed);
            position = new(parsed);
            return status == DoorstepStatus.Ok;
        }
    }

    /// <summary>The location, as <see cref="Parse"/> and the <c>doorstep</c> command read it.</summary>
    public override string ToString()
    {
        return string.Create(CultureInfo.InvariantCulture, $"0x{Cell:X8} [{X:F6} {Y:F6} {Z:F6}] heading {Heading:F6}");
    }
}
