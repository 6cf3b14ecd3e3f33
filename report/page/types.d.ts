// The data that `report/src/page/` puts in the page. Times are microseconds since the recording began.

interface Lack {
  why: string;
  command: string;
}
type Part<T> = T | { lack: Lack };
/** The first items of a list that may be too long. */
interface Listing<T> {
  total: number;
  items: T[];
}

interface RunData {
  /** The history, as a word for a shell. */
  path: string;
  version: string;
  summary: Part<Summary>;
  timeline: Part<Timeline>;
  calls: Part<Calls>;
  methods: Part<Methods>;
  analyses: Analysis[];
}

interface Trouble {
  title: string;
  detail: string;
  point: number;
  isException: boolean;
}

interface Summary {
  program: string;
  command: string;
  directory: string;
  jvm: string;
  /** Milliseconds since 1970. */
  started: number;
  recording: string;
  seed: string;
  isSerial: boolean;
  isCut: boolean;
  isHalted: boolean;
  isDeadlocked: boolean;
  status: number | null;
  threads: number;
  events: number | null;
  passed: number;
  failed: number;
  uncaught: number;
  troubles: Listing<Trouble>;
  untraced: Listing<[what: string, why: string]>;
}

/** It lasts until the next. Only one that was merged from several has a percentage of running time. */
type Span = [start: number, state: number, point: number, place: number | null, running: number | null];
type Passage = [
  from: number,
  left: number,
  to: number,
  entered: number,
  object: number,
  place: number | null,
];

interface Lane {
  thread: number;
  name: string;
  spans: Span[];
  end: number;
  /** The lane of the thread that started it. */
  parent: number | null;
}

interface Timeline {
  lanes: Lane[];
  /** Whether there is no room for more lanes. */
  isAbridged: boolean;
  passages: Listing<Passage> | null;
  marks: { lane: number; time: number; trouble: Trouble }[];
  places: string[];
  /** When no thread ran. */
  gaps: [start: number, end: number][];
  /** The last hand-over. */
  last: number;
  end: number;
  handOvers: number;
  /** Spans up to this long were merged. */
  grain: number;
}

/** A group of threads has no package. */
type CallLabel = [pack: string | null, name: string, entries: number, own: number];

interface Calls {
  labels: CallLabel[];
  /** Heaviest first. */
  nodes: [parent: number | null, label: number, events: number][];
  isSampled: boolean;
}

type Tally = [reached: number, all: number];
type Method = [name: string, entries: number];
type ClassEntry = [name: string, tally: Tally, methods: Method[] | null];
interface Package {
  name: string;
  tally: Tally;
  classCount: number;
  classes: ClassEntry[];
}
interface Methods {
  packages: Package[];
  packageCount: number;
  tally: Tally;
  hasCounts: boolean;
}

interface Analysis {
  title: string;
  command: string;
  outcome: "complete" | "undecided" | "not-run";
  reason: string;
  findings: Listing<Finding>;
}

interface Finding {
  title: string;
  status: string;
  description: string;
  columns: string[];
  skippedSteps: number;
  steps: Step[];
  command: string | null;
  drawing: string | null;
}

interface Excerpt {
  first: number;
  line: number;
  lines: string[];
}

interface Step {
  column: number;
  text: string;
  place: string | null;
  source: Excerpt | null;
  stack: string[];
  depth: number;
  position: string | null;
  isFault: boolean;
}
