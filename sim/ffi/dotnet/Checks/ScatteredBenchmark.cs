using System.Numerics;

namespace Doorstep.Checks;

/// <summary>Times single moves of bodies that stand three landblocks apart on a continent, under several budgets of memory.</summary>
internal static class ScatteredBenchmark
{
    private const int Passes = 20;

    public static void Run(string continent)
    {
        foreach (var (count, megabytes) in ((int, int)[])[(400, 1024), (500, 1024), (2000, 1024), (500, 64), (500, 16)])
        {
            using var world = World.OpenDat(continent);
            world.SetMemoryBudget((long)megabytes << 20);
            var places = Enumerable.Range(0, 80 * 80)
                .Select(index => (uint)(((4 + (3 * (index / 80))) << 24) | ((4 + (3 * (index % 80))) << 16) | 1))
                .Select(cell => world.GetTerrain(new Position(cell, new Vector3(100, 100, 0))));
            Body[] bodies = [.. places.OfType<Terrain>().Take(count).Select(terrain => new Body(terrain.Position))];
            void MoveEach()
            {
                for (var pass = 0; pass < Passes; pass++)
                {
                    foreach (ref var body in bodies.AsSpan())
                    {
                        world.Move(Mover.Human, ref body, body.Position.Origin + new Vector3(0.1f, 0, -0.05f));
                    }
                }
            }
            MoveEach();
            Console.WriteLine(
                $"{bodies.Length} bodies within {megabytes} MiB: {ServerBenchmark.Time(MoveEach) / Passes / bodies.Length:F1} us a move,"
                + $" with {world.MemoryUsed >> 20} MiB kept");
        }
    }
}
