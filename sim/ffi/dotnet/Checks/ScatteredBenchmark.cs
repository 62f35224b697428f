using System.Numerics;

namespace Doorstep.Checks;

/// <summary>Times single moves of bodies that stand three landblocks apart on a continent, under several budgets of memory.</summary>
internal static class ScatteredBenchmark
{
    public static void Run(string continent)
    {
        // In the last, the bodies need more than the budget, so most moves load a landblock.
        foreach (var (count, megabytes, passes) in ((int, int, int)[])[(400, 1024, 20), (500, 1024, 20), (2000, 2048, 20), (500, 64, 1)])
        {
            using var world = World.OpenDat(continent);
            world.SetMemoryBudget((long)megabytes << 20);
            var places = Enumerable.Range(0, 80 * 80)
                .Select(index => (uint)(((4 + (3 * (index / 80))) << 24) | ((4 + (3 * (index % 80))) << 16) | 1))
                .Select(cell => world.GetTerrain(new Position(cell, new Vector3(100, 100, 0))));
            Body[] bodies = [.. places.OfType<Terrain>().Take(count).Select(terrain => new Body(terrain.Position))];
            void MoveEach()
            {
                for (var pass = 0; pass < passes; pass++)
                {
                    foreach (ref var body in bodies.AsSpan())
                    {
                        world.Move(Mover.Human, ref body, body.Position.Origin + new Vector3(0.1f, 0, -0.05f));
                    }
                }
            }
            MoveEach();
            Console.WriteLine(
                $"{bodies.Length} bodies within {megabytes} MiB: {ServerBenchmark.Time(MoveEach) / passes / bodies.Length:F1} us a move,"
                + $" with {world.MemoryUsed >> 20} MiB kept");
        }
    }
}
