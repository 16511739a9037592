// The screens of the tasks that come with Fisherbeads. They arrive with the page, in one file.

import * as beads from "./beads/index.js";
import * as draws from "./draws/index.js";
import * as fisher from "./fisher/index.js";
import * as questionnaire from "./questionnaire/index.js";

/** @type {Record<string, import("../participant/types.js").Task | undefined>} */
export const BUILT_IN = { beads, draws, fisher, questionnaire };
