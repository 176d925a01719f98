/* For the command alone, whose standard streams carry raw bytes. */
[[gnu::constructor]] static void make_streams_binary(void)
{
    _setmode(STDIN_FILENO, O_BINARY);
    _setmode(STDOUT_FILENO, O_BINARY);
}
