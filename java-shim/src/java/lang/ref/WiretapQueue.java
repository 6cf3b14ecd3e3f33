package java.lang.ref;

/** The queue of one of the program's weak maps or cleaners. Every reference that is made for it gets a ticket. */
final class WiretapQueue extends ReferenceQueue<Object> {}
