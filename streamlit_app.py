import streamlit as st
from starlette.middleware import Middleware

from linreg.app.hosting.uploads import AdmitUploads
from linreg.app.server import lifespan


def show_page() -> None:
    from linreg.app.router import main  # Not above, since it reads settings that the server loads first.

    main()


app = st.App(show_page, lifespan=lifespan, middleware=[Middleware(AdmitUploads)])
