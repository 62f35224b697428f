using System.Numerics;
using System.Runtime.CompilerServices;

namespace Doorstep;

/// <summary>The kinds of entity.</summary>
public enum EntityKind
{
    /// <summary>Stands in the way.</summary>
    Character,
    /// <summary>Is never in the way. Using it picks it up.</summary>
    Item,
    /// <summary>Is solid while closed.</summary>
    Door,
}

/// <summary>A character, an item or a door, as it was when it was listed.</summary>
/// <param name="Id">Its landblock in the high half, and its place in that landblock's list in the low one.</param>
/// <param name="Name">What players and scripts call it. It is cut short after 127 bytes.</param>
/// <param name="Kind">What it is.</param>
/// <param name="Cell">The cell that it stands in.</param>
/// <param name="Origin">Where it stands, in its landblock's coordinates.</param>
/// <param name="IsOpen">It is a door that is open.</param>
/// <param name="IsTaken">It is an item that a player has picked up.</param>
public sealed record Entity(uint Id, string Name, EntityKind Kind, uint Cell, Vector3 Origin, bool IsOpen, bool IsTaken);

internal readonly record struct NativeEntity(
    Vec3 Origin, uint Id, uint Cell, EntityKind Kind, bool Open, bool Taken, NameText Name)
{
    public delegate Status Lister(Span<NativeEntity> entities, out nuint count);

    public static Entity[] List(Lister list)
    {
        Native.Check(list([], out var count));
        var found = new NativeEntity[count];
        Native.Check(list(found, out _));
        return Array.ConvertAll(found, entity => entity.ToEntity());
    }

    private Entity ToEntity()
    {
        var name = Name;
        return new Entity(Id, Native.Decode(name), Kind, Cell, Origin.Rounded, Open, Taken);
    }
}

[InlineArray(128)]
internal struct NameText
{
    private byte first;
}
