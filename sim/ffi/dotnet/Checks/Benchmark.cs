using System.Diagnostics;
using System.Numerics;
using System.Text.Json.Nodes;

namespace Doorstep.Checks;

/// <summary>Times the town's cases from C#, in turns with <c>doorstep bench</c> and in the same way.</summary>
internal static class Benchmark
{
    private const int Rounds = 7;

    public static void Run(string town, string doorstep)
    {
        using var world = World.OpenDat(town);
        var (bodies, targets) = Cases.Read(town);
        var (moved, results) = (new Body[bodies.Length], new MoveResult[bodies.Length]);
        List<(double Rust, double Single, double Batch)> rounds = [];
        for (var round = 0; round < Rounds; round++)
        {
            var single = Time(() => MoveSingly(world, bodies, targets));
            var rust = TimeRust(town, doorstep);
            var batch = Time(() =>
            {
                bodies.CopyTo(moved, 0);
                world.MoveAll(Mover.Human, moved, targets, results);
            });
            rounds.Add((rust, single / bodies.Length, batch / bodies.Length));
        }
        Console.WriteLine($"Rust         {Median(rounds.Select(round => round.Rust)):F0} ns a move");
        Report("C#", rounds.Select(round => (round.Single, round.Rust)));
        Report("C# in batch", rounds.Select(round => (round.Batch, round.Rust)));
    }

    private static void Report(string name, IEnumerable<(double Ours, double Rust)> rounds)
    {
        var ratios = rounds.Select(round => round.Ours / round.Rust).ToArray();
        Console.WriteLine(
            $"{name,-12} {Median(rounds.Select(round => round.Ours)):F0} ns a move, {Median(ratios):F2} times as much"
            + $" (from {ratios.Min():F2} to {ratios.Max():F2})");
    }

    private static void MoveSingly(World world, Body[] bodies, Vector3[] targets)
    {
        for (var index = 0; index < bodies.Length; index++)
        {
            var body = bodies[index];
            world.Move(Mover.Human, ref body, targets[index]);
        }
    }

    /// <summary>The median time of the passes that fit in a second, in nanoseconds.</summary>
    private static double Time(Action pass)
    {
        pass();
        List<double> passes = [];
        for (var clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < 1;)
        {
            var start = Stopwatch.GetTimestamp();
            pass();
            passes.Add(Stopwatch.GetElapsedTime(start).TotalNanoseconds);
        }
        return Median(passes);
    }

    private static double TimeRust(string town, string doorstep)
    {
        string[] arguments = ["bench", "--json", "--world", town, "--cases", Cases.PathIn(town)];
        using var process = Process.Start(new ProcessStartInfo(doorstep, arguments) { RedirectStandardOutput = true })!;
        return (double)JsonNode.Parse(process.StandardOutput.ReadToEnd())!["ns_per_transition"]!;
    }

    private static double Median(IEnumerable<double> values)
    {
        var sorted = values.Order().ToArray();
        return sorted[sorted.Length / 2];
    }
}
