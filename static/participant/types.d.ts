// What the server sends, and what a task's `index.js` provides and is given.

import type { Stage } from "./stage.js";
import type { Watch } from "./watch.js";

export type Texts = Record<string, string>;
export type Answer = Record<string, unknown>;
/** Pence or cents, as the study's language writes them. */
export type Money = (amount: number) => string;
export type DeviceKind = "desktop" | "tablet" | "phone";

export interface Study {
  title: string;
  contact: string;
  texts: Texts;
  consent_html: string;
  debrief_html: string;
  devices: DeviceKind[];
  fullscreen: boolean;
  minutes: number;
  language: string;
  currency: string;
}

export interface Question {
  text: string;
  options: string[];
  correct: number;
}

export interface Step {
  name: string;
  task: string;
  settings: { texts: Texts; questions?: Question[] };
  plan: unknown[];
  pending: number[];
  check: { name: string; pending: number[] } | null;
}

export interface Ending {
  outcome: string;
  code: string | null;
  redirect: string | null;
  erased: boolean;
  kept_earlier: boolean;
  bonus: string | null;
  bonus_is_earlier: boolean;
}

export interface Enrolment {
  token: string;
  session: string;
  kind: "real" | "preview" | "simulated";
  anonymous: boolean;
  consented: boolean;
  /** Whether this person has data from an earlier wave. */
  earlier: boolean;
  seen_elsewhere: boolean;
  study: Study;
  steps: Step[];
  ending: Ending | null;
}

/** The indices still to answer, by the name of a step or of its check. */
export type Pending = Record<string, number[] | undefined>;

export interface Trial {
  step: string;
  index: number;
  answer: Answer;
  /** Clicks and pastes since the answer before, by kind. */
  counts?: Record<string, number>;
}

export interface Page {
  heading: string;
  text: string;
  figure?: Element;
}

/** An answer with the time of the event that gave it. */
export interface Response<Value> {
  value: Value;
  at: number;
}

export interface Context<Settings, Shown> {
  stage: Stage;
  settings: Settings;
  /** The study's own wording. The task's is in its settings. */
  texts: Texts;
  money: Money;
  plan: Shown[];
  pending: number[];
  /** Call as a trial begins, to note the conditions under which it is seen. */
  watch(index: number): Watch;
  /** Have a reload bring back what was entered in a trial's form, until the trial is saved. */
  keepDraft(index: number, form: HTMLFormElement): void;
  /** Keep an answer. Never waits for the network. */
  save(index: number, answer: Answer): void;
  /** A self-paced screen, from which the instructions can be read again. */
  pause(screen: string, page: Page): Promise<void>;
  /** Wait until the server has every answer. Returns only if the session goes on. */
  checkpoint(): Promise<void>;
}

export interface Task {
  stylesheet?: URL;
  instructions?(settings: unknown, money: Money): Page[];
  /** How much is done before a trial, from 0 to 1, if that is not its share of the plan. */
  progress?(plan: unknown[], index: number): number;
  run(context: Context<unknown, unknown>): Promise<void>;
}
