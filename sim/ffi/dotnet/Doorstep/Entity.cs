using System.Numerics;
using System.Runtime.CompilerServices;

namespace Doorstep;

/// <summary>The kinds of entity. A later release may add more.</summary>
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
public sealed record Entity
{
    internal Entity(string name) => Name = name;

    /// <summary>Its landblock in the high half, and its place in that landblock's list in the low one.</summary>
    public uint Id { get; internal init; }

    /// <summary>What players and scripts call it. It is cut short after 127 bytes.</summary>
    public string Name { get; }

    /// <summary>What it is.</summary>
    public EntityKind Kind { get; internal init; }

    /// <summary>The cell that it stands in.</summary>
    public uint Cell { get; internal init; }

    /// <summary>Where it stands, in its landblock's coordinates.</summary>
    public Vector3 Origin { get; internal init; }

    /// <summary>It is a door that is open.</summary>
    public bool IsOpen { get; internal init; }

    /// <summary>It is an item that a player has picked up.</summary>
    public bool IsTaken { get; internal init; }
}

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
        return new Entity(Native.Decode(name))
        {
            Id = Id,
            Kind = Kind,
            Cell = Cell,
            Origin = Origin.Rounded,
            IsOpen = Open,
            IsTaken = Taken,
        };
    }
}

[InlineArray(128)]
internal struct NameText
{
    private byte first;
}
