// Package model runs seeded sequences of edits, commands and signals against the command line, and checks after each
// run that the six rules of ownership and data hold:
//
//  1. stackctl overwrites or deletes only what it made or was told to adopt, and only if no stage of the config wants
//     it or runs on it.
//  2. What is data is known from the stage's record, whatever the config says now.
//  3. A command acts on the stages of its config, or on those it names.
//  4. No edit separates a stage from its data, or empties it, without consent. A secret is never made again.
//  5. Ready means that the live objects equal the wanted ones. Rollback goes to the last revision that was ready.
//  6. A command that is stopped and run again ends as if it had not been stopped.
//
// The model knows only what the user wrote and ran, and what the cluster shows. It reads none of stackctl's records.
package model
