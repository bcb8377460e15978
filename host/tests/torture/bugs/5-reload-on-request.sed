# firmware/token/token.c
# Any repair, even an empty one, loads the key again.
s/task_holds_the_signer() && token.status != LS_OK/task_holds_the_signer()/
