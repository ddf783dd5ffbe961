// Prints, as JSON, what Chrome DevTools' trace parser finds in a trace.
// Usage: node devtools.mjs FOLDER TRACE, where FOLDER is the npm package @paulirish/trace_engine.
import {pathToFileURL} from 'node:url';

const [folder, trace] = process.argv.slice(2);
const {analyzeTrace} = await import(pathToFileURL(`${folder}/analyze-trace.mjs`));
const {data} = (await analyzeTrace(trace)).parsedTrace;
const found = {events: {}, duration_us: 0, samples: 0, self: {}, threads: []};

for (const process of data.Renderer.processes.values()) {
  for (const thread of process.threads.values()) {
    found.threads.push(thread.name);
    for (const event of thread.entries.filter(event => !('callFrame' in event))) {
      found.events[event.ph] = (found.events[event.ph] ?? 0) + 1;
      found.duration_us += event.dur ?? 0;
    }
  }
}
for (const threads of data.Samples.profilesInProcess.values()) {
  for (const {parsedProfile: profile} of threads.values()) {
    for (const name of profile.samples.map(id => profile.nodeById(id).functionName)) {
      found.samples += name !== '(idle)';
      found.self[name] = (found.self[name] ?? 0) + 1;
    }
  }
}
console.log(JSON.stringify(found));
