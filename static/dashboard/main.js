// The dashboard's pages come from the server. This adds the few things that need a script.
import { improveForms } from "./forms.js";
import { followJob } from "./job.js";
import { keepLive } from "./live.js";
import { showNumbered } from "./numbered.js";
import { keepFilesChosen } from "./uploads.js";

improveForms();
keepFilesChosen();
showNumbered();
keepLive();
followJob();
