/* Preloaded into sanitized tests: what a driver keeps in its globals would look leaked once it was unloaded.
 */
__attribute__((visibility("default"))) int dlclose(void *handle)
{
    return 0;
}
