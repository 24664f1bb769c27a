// Package chaos runs a mixed batch under random faults and operator actions, and checks that the promises hold.
// CHAOS_FAULTS sets how many faults each store gets, and CHAOS_SEED which.
package chaos
