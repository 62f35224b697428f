using System.Numerics;

namespace Doorstep;

/// <summary>The kinds of entity. A later release may add more.</summary>
public enum EntityKind
{
    /// <summary>Anything else, such as a character or an added object.</summary>
    Character = (int)DoorstepEntityKind.Character,
    /// <summary>Is never in the way. Using it picks it up.</summary>
    Item = (int)DoorstepEntityKind.Item,
    /// <summary>Is solid while closed.</summary>
    Door = (int)DoorstepEntityKind.Door,
}

/// <summary>A character, an item or a door, as it was when it was listed.</summary>
public sealed record Entity
{
    private unsafe Entity(DoorstepEntity raw)
    {
        (Id, Name, Kind) = (raw.id, Native.Decode(raw.name), (EntityKind)raw.kind);
        (Cell, Origin, IsOpen, IsTaken) = (raw.cell, raw.origin, raw.open, raw.taken);
    }

    internal unsafe delegate DoorstepStatus Lister(DoorstepEntity* entities, nuint capacity, nuint* count);

    /// <summary>The id. A world file's entity has its landblock in the high half, and its place in that landblock's list in the low one.</summary>
    public uint Id { get; }

    /// <summary>What players and scripts call it. It is cut short after 127 bytes.</summary>
    public string Name { get; }

    /// <summary>What it is.</summary>
    public EntityKind Kind { get; }

    /// <summary>The cell that it stands in.</summary>
    public uint Cell { get; }

    /// <summary>Where it stands, in its landblock's coordinates.</summary>
    public Vector3 Origin { get; }

    /// <summary>It is a door that is open.</summary>
    public bool IsOpen { get; }

    /// <summary>It is an item that a player has picked up.</summary>
    public bool IsTaken { get; }

    internal static unsafe Entity[] List(Lister list)
    {
        nuint count;
        Native.Check(list(null, 0, &count));
        var found = new DoorstepEntity[count];
        fixed (DoorstepEntity* entities = found)
        {
            Native.Check(list(entities, count, &count));
        }
        return Array.ConvertAll(found[..Math.Min(found.Length, (int)count)], raw => new Entity(raw));
    }
}
