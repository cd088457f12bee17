"""Tree Explorer. Start it with `streamlit run app.py` or `tree-explorer serve`.

Streamlit imports this file once to find `app`, and then runs it as a script for every page drawn.
"""

import streamlit as st

if __name__ == "__main__":
    from explorer.ui.shell.main import main

    main()
else:
    from explorer.ui.server.asgi import app_arguments

    app = st.App(__file__, **app_arguments())
