// Runs every test in one process, so that the browser starts once.

import "./controls.test.js";
import "./machines.test.js";
import "./reading.test.js";
import "./tables.test.js";
import "./traces.test.js";
