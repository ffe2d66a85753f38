/* File descriptors inside a process that is not ours. */
#pragma once

/*
 * Takes what open() or the like has just returned, and moves it past stderr: a program that has closed a
 * standard stream may still write to it. -1, with errno, stays -1.
 */
int dm_descriptor_keep(int descriptor);
