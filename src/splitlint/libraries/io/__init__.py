"""Where rows enter a program, and files that hand them from one program to another."""
