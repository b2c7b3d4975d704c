// Steps that do not build on one another. TestVSCodeStepByStep, in internal/testing/e2e, runs them in the project of separate.txtar.

import { reviewSteps } from "./reviewSteps.mts";
import { code, openTheWindow, tidy } from "./sitting.mts";
import { viewSteps } from "./viewSteps.mts";

await code.goThrough([openTheWindow, ...reviewSteps, ...viewSteps], tidy);
