/** Objects as messages: their encoding, and their sends and collectives as calls on bytes. */
package mpi4j.internal.objects;
