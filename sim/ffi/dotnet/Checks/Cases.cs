using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Doorstep.Checks;

/// <summary>The reference cases of the town.</summary>
internal static class Cases
{
    public static string PathIn(string town) => Path.Combine(town, "cases.jsonl");

    public static (Body[] Bodies, Vector3[] Targets) Read(string town)
    {
        var cases = File.ReadLines(PathIn(town)).Select(line => JsonNode.Parse(line)!).ToArray();
        return (Array.ConvertAll(cases, ReadBody), Array.ConvertAll(cases, line => ReadVector(line["to"]!)));
    }

    /// <summary>Makes the moves on many threads in one world, and prints a line of JSON for each.</summary>
    public static void Resolve(string town)
    {
        using var world = World.OpenDat(town, "2");
        var (bodies, targets) = Read(town);
        var outcomes = new Outcome[bodies.Length];
        Parallel.For(0, bodies.Length, index => outcomes[index] = world.Move(Mover.Human, ref bodies[index], targets[index]));
        foreach (var (body, outcome) in bodies.Zip(outcomes))
        {
            Console.WriteLine(JsonSerializer.Serialize(new
            {
                ok = outcome.Ok,
                cell = $"0x{body.Position.Cell:X8}",
                pos = Parts(body.Position.Origin),
                velocity = Parts(body.Velocity),
                contact = body.Contact is { Plane: var plane } contact
                    ? new { normal = Parts(plane.Normal), d = plane.D, cell = $"0x{contact.Cell:X8}", walkable = contact.Walkable }
                    : null,
                sliding_normal = body.SlidingNormal is { } normal ? Parts(normal) : null,
                stationary_fall = body.Stall,
            }));
        }
    }

    private static Body ReadBody(JsonNode line) => new(new Position(ReadCell(line), ReadVector(line["from"]!)))
    {
        Velocity = ReadVector(line["velocity"]!),
        Contact = line["contact"] is { } contact ? ReadContact(contact) : null,
        SlidingNormal = line["sliding_normal"] is { } normal ? ReadVector(normal) : null,
        Stall = (byte)line["stationary_fall"]!,
    };

    private static Contact ReadContact(JsonNode contact)
    {
        var plane = new Plane(ReadVector(contact["normal"]!), (float)contact["d"]!);
        return new Contact(plane, ReadCell(contact), (bool)contact["walkable"]!) { Water = (bool?)contact["water"] ?? false };
    }

    private static uint ReadCell(JsonNode owner) => Convert.ToUInt32((string)owner["cell"]!, 16);

    private static Vector3 ReadVector(JsonNode parts) => new((float)parts[0]!, (float)parts[1]!, (float)parts[2]!);

    private static float[] Parts(Vector3 vector) => [vector.X, vector.Y, vector.Z];
}
