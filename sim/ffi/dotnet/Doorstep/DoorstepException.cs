namespace Doorstep;

/// <summary>How a call went.</summary>
public enum Status
{
    /// <summary>It succeeded.</summary>
    Ok,
    /// <summary>A value is a NaN or outside its limits. It is thrown as <see cref="ArgumentException"/>.</summary>
    InvalidArgument,
    /// <summary>The world has no such cell or door, or no start.</summary>
    NotFound,
    /// <summary>There is no room for a body there.</summary>
    NoRoom,
    /// <summary>The world's text has a mistake, or its files are damaged.</summary>
    BadData,
    /// <summary>A file cannot be opened or written. It is thrown as <see cref="IOException"/>.</summary>
    IO,
    /// <summary>The simulation cannot do that just now. It is thrown as <see cref="InvalidOperationException"/>.</summary>
    WrongState,
    /// <summary>A bug in Doorstep. Dispose of the objects that the call was given.</summary>
    Internal,
}

/// <summary>A failure for which .NET has no exception of its own.</summary>
public sealed class DoorstepException : Exception
{
    internal DoorstepException(Status status, string message) : base(message) => Status = status;

    /// <summary>The kind of failure.</summary>
    public Status Status { get; }
}
