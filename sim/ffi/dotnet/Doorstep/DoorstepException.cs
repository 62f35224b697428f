namespace Doorstep;

/// <summary>How a call went.</summary>
public enum Status
{
    /// <summary>It succeeded.</summary>
    Ok = (int)DoorstepStatus.Ok,
    /// <summary>A value is a NaN or outside its limits. It is thrown as <see cref="ArgumentException"/>.</summary>
    InvalidArgument = (int)DoorstepStatus.InvalidArgument,
    /// <summary>The world has no such cell, object or shape, or no start.</summary>
    NotFound = (int)DoorstepStatus.NotFound,
    /// <summary>There is no room for a body there.</summary>
    NoRoom = (int)DoorstepStatus.NoRoom,
    /// <summary>The world's text has a mistake, or its files are damaged.</summary>
    BadData = (int)DoorstepStatus.BadData,
    /// <summary>A file cannot be opened or written. It is thrown as <see cref="IOException"/>.</summary>
    IO = (int)DoorstepStatus.Io,
    /// <summary>The simulation cannot do that just now. It is thrown as <see cref="InvalidOperationException"/>.</summary>
    WrongState = (int)DoorstepStatus.WrongState,
    /// <summary>A bug in Doorstep. Dispose of the objects that the call was given.</summary>
    Internal = (int)DoorstepStatus.Internal,
}

/// <summary>A failure for which .NET has no exception of its own.</summary>
public sealed class DoorstepException : Exception
{
    internal DoorstepException(Status status, string message) : base(message) => Status = status;

    /// <summary>The kind of failure.</summary>
    public Status Status { get; }
}
