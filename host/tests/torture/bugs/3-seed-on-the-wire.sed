# firmware/token/token.c
# INFO reads too far into the header.
s/request->reply_end = out;/store_read(out, offsetof(key_header, seed), 16); request->reply_end = out + 16;/
