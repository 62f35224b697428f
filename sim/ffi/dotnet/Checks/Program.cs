using Doorstep.Checks;

switch (args)
{
    case ["test", var town, var folder]:
        Tests.Run(town, folder);
        return 0;
    case ["walk", var recording]:
        Console.WriteLine($"{Walk.Record(recording):x16}");
        return 0;
    case ["cases", var town]:
        Cases.Resolve(town);
        return 0;
    case ["bench", var town, var doorstep]:
        Benchmark.Run(town, doorstep);
        return 0;
    case ["bench-server", var town]:
        ServerBenchmark.Run(town);
        return 0;
    case ["bench-scattered", var continent]:
        ScatteredBenchmark.Run(continent);
        return 0;
    default:
        Console.Error.WriteLine(
            "usage: test TOWN EMPTY-FOLDER | walk RECORDING | cases TOWN | bench TOWN DOORSTEP | bench-server TOWN"
            + " | bench-scattered CONTINENT");
        return 2;
}
