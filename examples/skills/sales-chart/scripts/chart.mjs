#!/usr/bin/env node
// Usage: chart.mjs <sales.csv> <chart.png>. Prints the total of each region, and draws a bar for it.
import { readFileSync, writeFileSync } from 'node:fs';
import { crc32, deflateSync } from 'node:zlib';

const WIDTH = 400;
const ROW = 30;
const GAP = 6;

const [input, output] = process.argv.slice(2);
const [header, ...rows] = readFileSync(input, 'utf8')
  .trim()
  .split(/\r?\n/)
  .map((line) => line.split(','));
const totals = new Map();
for (const row of rows) {
  const [region, amount] = [row[header.indexOf('region')], Number(row[header.indexOf('amount')])];
  if (!region || !(amount >= 0)) throw new Error(`This row has no region, or no amount: ${row}`);
  totals.set(region, (totals.get(region) ?? 0) + amount);
}
const bars = [...totals].sort(([, a], [, b]) => b - a);
for (const [region, total] of bars) console.log(region, total);

// Each line of a grey PNG is a zero, then a byte for each pixel.
const lines = Array.from({ length: bars.length * ROW }, (_, y) => {
  const length = y % ROW < GAP ? 0 : Math.round((bars[Math.floor(y / ROW)][1] / bars[0][1]) * WIDTH);
  return Buffer.concat([Buffer.of(0), Buffer.alloc(WIDTH, 255).fill(70, 0, length || 0)]);
});
const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
const chunk = (type, ...parts) => {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  return Buffer.concat([uint32(body.length - 4), body, uint32(crc32(body))]);
};
const png = [
  Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
  chunk('IHDR', uint32(WIDTH), uint32(lines.length), Buffer.of(8, 0, 0, 0, 0)),
  chunk('IDAT', deflateSync(Buffer.concat(lines))),
  chunk('IEND'),
];
writeFileSync(output, Buffer.concat(png));
