import assert from "node:assert/strict";
import test from "node:test";

import { parseJson, stringifyJson } from "gruntle";

test("an integer is a bigint exactly when a number could round it", () => {
  const text = "[9007199254740991,9007199254740992,-9007199254740991,-9007199254740993,100000000000000000000000]";
  const values = [2 ** 53 - 1, 2n ** 53n, 1 - 2 ** 53, -(2n ** 53n) - 1n, 10n ** 23n];
  assert.deepEqual(parseJson(text), values);
  assert.equal(stringifyJson(values), text);
  assert.equal(parseJson("18446744073709551617"), 18446744073709551617n);
});

test("digits in strings, keys and fractions are left alone", () => {
  const digits = "18446744073709551617";
  const value = { [` ${digits}`]: [`\\", ${digits}`, "\\", 2n ** 64n, `\\ud800${digits}`] };
  assert.deepEqual(parseJson(stringifyJson(value)), value);
  const fractions = `[${digits}.5, 0.${digits}, 1e-${digits}, ${digits}e2]`;
  assert.deepEqual(parseJson(fractions), JSON.parse(fractions));
});

test("__proto__ is a key beside a bigint too", () => {
  const value = parseJson('{"__proto__":{"a":18446744073709551617}}');
  assert.deepEqual(Object.entries(value), [["__proto__", { a: 18446744073709551617n }]]);
  assert.equal(Object.getPrototypeOf(value), Object.prototype);
});

test("a string with millions of escapes is read", () => {
  const text = '"\n'.repeat(2_000_000);
  assert.deepEqual(parseJson(stringifyJson([text, 2n ** 64n])), [text, 2n ** 64n]);
});

test("what JSON.stringify would lose is written or refused", () => {
  assert.equal(stringifyJson(new Map([["a", new Set([1])]])), '{"a":[1]}');
  assert.throws(() => stringifyJson({ a: NaN }), /JSON has no NaN/);
  assert.throws(() => stringifyJson(undefined), /JSON has no undefined/);
});
