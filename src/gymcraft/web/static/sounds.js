// Short tunes, made on the spot.

let context;

/** Plays frequencies in Hz, one after the other. */
export function beep(notes, seconds = 0.09) {
  context ??= new AudioContext();
  context.resume();
  notes.forEach((frequency, index) => {
    const start = context.currentTime + index * seconds;
    const tone = new OscillatorNode(context, { type: "triangle", frequency });
    const volume = new GainNode(context, { gain: 0 });
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + seconds * 3);
    tone.connect(volume).connect(context.destination);
    tone.start(start);
    tone.stop(start + seconds * 3);
  });
}
